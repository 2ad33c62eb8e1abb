import numpy as np
import pandas as pd
import pytest

from dotlab.models.statistics.units import centred, joint, rows_of_each


@pytest.mark.parametrize("units", [3, 40, 5000])
def test_trials_are_grouped_as_pandas_groups_them(rng, units):
    table = pd.DataFrame({"a": rng.integers(units, size=200), "b": rng.integers(units, size=200), "x": rng.random(200)})
    a, b, x = (table[name].to_numpy() for name in table)
    assert list(map(list, rows_of_each(a))) == list(map(list, table.groupby("a").groups.values()))
    assert list(map(list, rows_of_each(a, units))) == [list(np.flatnonzero(a == unit)) for unit in range(units)]
    assert np.allclose(centred(x, a), x - table.groupby("a").x.transform("mean"))
    assert list(joint(a, b)) == list(table.groupby(["a", "b"]).ngroup())
