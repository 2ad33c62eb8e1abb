"""Each design's promises, measured anew with scipy."""

import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import shapely
from scipy.spatial import ConvexHull, KDTree
from scipy.spatial.distance import pdist

from dotlab.errors import InputError
from dotlab.models.geometry.window.search import group_dots
from dotlab.stimuli.pairs import designs
from dotlab.stimuli.sets import generate, load, verify
from tests.stimuli.test_grouping import joined_and_ink

PINNED = {
    "pairs-ratios": "236e1fb3bb3b8e1e",
    "pairs-dewind": "a15d31e5afd6daa7",
    "pairs-standard": "dd94865a54030ddb",
    "pairs-connectedness": "0d61942eafbb2bc2",
    "pairs-clustering": "0da413c7401bb7d9",
}
CUES = {
    "n": len,
    "area": lambda array: np.sum(np.pi / 4 * array.size_deg**2),
    "hull": lambda array: ConvexHull(array.xy).volume,
    "nearest": lambda array: KDTree(array.xy).query(array.xy, 2)[0][:, 1].mean(),
}


def main_pairs(config, name):
    return [pair for pair in generate(config.blueprint(name)).pairs if not pair.practice]


def table_of(pairs):
    """Each pair's facts, and each cue of A over that of B."""
    return pd.DataFrame(
        [pair.facts | {name: cue(pair.a) / cue(pair.b) for name, cue in CUES.items()} for pair in pairs]
    )


@pytest.mark.parametrize("name", PINNED)
def test_the_shipped_pairs_are_pinned_balanced_and_inside_their_field(shipped, name):
    stimuli = generate(shipped.blueprint(name))
    assert stimuli.checksum.startswith(PINNED[name])
    numbers = Counter((len(pair.a), len(pair.b)) for pair in stimuli.pairs if not pair.practice)
    assert all(count == numbers[b, a] for (a, b), count in numbers.items())
    assert Counter(len(pair.a) > len(pair.b) for pair in stimuli.pairs if pair.practice) == {True: 4, False: 4}
    for array in stimuli.main:
        assert (np.hypot(*array.xy.T) + array.size_deg / 2).max() <= 6.0001
        assert pdist(array.xy).min() >= array.size_deg.max() + 0.0999


def test_total_area_goes_with_number_against_it_or_is_matched_at_every_ratio(shipped):
    table = table_of(main_pairs(shipped, "pairs-ratios"))
    exponent = table.congruency.map({"congruent": 1, "matched": 0, "incongruent": -1})
    assert table.area.to_numpy() == pytest.approx(table.n**exponent, rel=0.002)
    assert np.minimum(table.n, 1 / table.n).tolist() == pytest.approx([int(r[0]) / int(r[2]) for r in table.ratio])
    assert table.groupby(["ratio", "congruency", table.n > 1]).size().tolist() == [8] * 24


def test_in_dewinds_design_number_size_and_spacing_are_independent_and_span_four_fold(shipped):
    pairs = main_pairs(shipped, "pairs-dewind")
    table = np.log2(table_of(pairs)[["n", "area", "hull"]])
    logs = np.array([table.n, 2 * table.area - table.n, 2 * table.hull - table.n])
    assert np.corrcoef(logs) == pytest.approx(np.eye(3), abs=0.01)
    n, area, hull = np.array([[CUES[cue](pair.a) for pair in pairs] for cue in ("n", "area", "hull")])
    assert [np.ptp(np.log2(one)) for one in (n, area**2 / n, hull**2 / n)] == pytest.approx([2, 2, 2], abs=0.01)


def test_the_connectedness_set_has_four_lines_of_which_the_probes_join_up_to_two(shipped):
    field, pairs = shapely.Point(0, 0).buffer(6, quad_segs=64), main_pairs(shipped, "pairs-connectedness")
    for pair in pairs[::5]:
        probe, standard = (pair.a, pair.b) if pair.facts["grouped"] == "a" else (pair.b, pair.a)
        assert pair.facts["standard"] != pair.facts["grouped"] and len(probe.lines) == len(standard.lines) == 4
        assert (len(standard), joined_and_ink(standard, field)[0]) == (12, 0)
        assert pair.facts["grouping"] == f"joined-{joined_and_ink(probe, field)[0]}"
    found = Counter((len(pair.a) + len(pair.b), pair.facts["grouping"], pair.facts["grouped"]) for pair in pairs)
    assert len(found) == 7 * 3 * 2 and set(found.values()) == {6}


def check_twins(pairs, factors):
    table = table_of(pairs)
    index = table.n * [group_dots(pair.b.xy, 4).n_groups / group_dots(pair.a.xy, 4).n_groups for pair in pairs]
    assert np.abs(np.log([table.hull, table.nearest * np.sqrt(table.n)])).max() <= np.log(1.0501)
    gained = np.log(index / np.sqrt(table.n)) * np.where(table.grouped == "a", 1, -1)
    assert (gained / np.log(table.grouping.map(factors)) > 0.9999).all() and (table.n == 1).any()
    assert len({array.xy.tobytes() for pair in pairs for array in (pair.a, pair.b)}) == 2 * len(pairs)


def test_twins_match_in_hull_and_spacing_and_differ_in_clustering(shipped, small):
    check_twins(main_pairs(shipped, "pairs-clustering"), {"clustered": 1.25, "dispersed": 0.8})
    own = {
        "seed": 3,
        "standard": 16,
        "numbers": 16,
        "repeats": 3,
        "groupings": {"clustered": {"clustering": 1.3}},
    }
    check_twins(
        main_pairs(small(stimuli={"pairs-clustering": own}), "pairs-clustering"), {"clustered": 1.3, "dispersed": 0.8}
    )


@pytest.mark.parametrize(("name", "promise"), [("pairs-ratios", "total areas"), ("pairs-dewind", "Size")])
def test_a_promise_that_the_arrays_break_stops_the_set(shipped, monkeypatch, name, promise):
    monkeypatch.setattr(designs, "_jittered", lambda n, *_: np.full(n, 0.4))
    with pytest.raises(InputError, match=f"cannot keep the ratio of {promise}"):
        generate(shipped.blueprint(name))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"pairs-ratios": {"ratios": ["29:30"]}}, "no two of the numbers stand in the ratio 29:30"),
        ({"pairs-ratios": {"ratios": ["half"]}}, "a ratio is written"),
        ({"pairs-ratios": {"ratios": [0.5, "2:1"]}}, "holds a value twice"),
        ({"pairs-dewind": {"numbers": [5, 40]}}, "at most four times"),
        ({"pairs-connectedness": {"lines": {"total": 1}}}, "needs lines.total to be 2"),
        ({"pairs-connectedness": {"numbers": [3, 9]}}, "3 dots cannot have 2 joined pairs"),
        ({"dots": {"colors": ["reed"]}}, "is no colour"),
    ],
)
def test_an_impossible_design_is_refused_with_the_config(small, changes, message):
    with pytest.raises(InputError, match=message):
        small(stimuli=changes)


def test_a_labs_own_pairs_are_shown_both_ways_round(small):
    Path("own.csv").write_text("array,x_deg,y_deg\none_a,0,0\none_A2,1,1\n")
    config = small(stimuli={"pairs-ratios": {"positions": "own.csv"}})
    with pytest.raises(InputError, match="one_a has no partner"):
        config.stimulus_set("pairs-ratios")
    Path("own.csv").write_text("array,x_deg,y_deg\none_a,0,0\none_B,1,1\none_B,3,1\n")
    config.stimulus_set("pairs-ratios")
    assert [(len(pair.a), len(pair.b)) for pair in config.stimulus_set("pairs-ratios").pairs] == [(1, 2), (2, 1)]


def test_stored_pairs_and_grouped_dots_of_format_2_open_whole_and_notice_an_edit():
    stored = Path(shutil.copytree(Path(__file__).parent.parent / "formats/2/data/stimuli", "stored"))
    grouped, pairs = verify(stored / "grouped").main, verify(stored / "pairs").pairs
    assert [(array.n_joined_pairs, len(array.lines), len(set(array.color))) for array in grouped] == [
        (0, 2, 2),
        (1, 2, 2),
    ]
    assert [(len(pair.a), len(pair.b), pair.facts["grouped"]) for pair in pairs] == [(5, 6, "a"), (6, 5, "b")]
    table = stored / "pairs" / "pairs.csv"
    table.write_text(table.read_text().replace("joined", "other"))
    with pytest.raises(InputError, match="not intact"):
        load(stored / "pairs")
