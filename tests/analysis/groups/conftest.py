import pytest

from tests.benchmarks.validation_groups import prepared


@pytest.fixture(scope="session")
def paper_world(paper_arrays):
    """The layouts of the paper's arrays, and the same arrays as the rival observers see them."""
    return prepared(paper_arrays)
