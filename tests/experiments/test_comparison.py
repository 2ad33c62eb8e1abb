"""The comparison task, with simulated observers and then in a real window."""

from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from scipy import ndimage
from scipy.spatial import ConvexHull
from scipy.stats import norm

from dotlab.errors import InputError
from dotlab.experiments.observers.comparison import ComparisonObserver
from dotlab.experiments.session.simulate import simulate
from dotlab.stimuli.elements import read_arrays
from dotlab.stimuli.sets import generate
from tests.studies import run_watched
from tests.window import rows_of

PX_PER_DEG = 1024 / 38.4 * 50 * np.tan(np.radians(1))


def pairs_of(config, name):
    pairs = [pair for pair in generate(config.blueprint(name)).pairs if not pair.practice]
    return pairs, *np.array([[len(pair.a), len(pair.b)] for pair in pairs]).T


def test_the_weber_observer_follows_panamaths_curve(shipped):
    pairs, n_a, n_b = pairs_of(shipped, "pairs-ratios")
    expected = 0.03 + 0.94 * norm.cdf((n_a - n_b) / (0.3 * np.hypot(n_a, n_b)) + 0.2)
    assert ComparisonObserver(w=0.3, bias=0.2, lapse=0.06).p_a(pairs) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("weights", "cue"),
    [
        ({"size": 1}, lambda array: np.sum(array.size_deg**2)),
        ({"spacing": 1}, lambda array: ConvexHull(array.xy).volume),
    ],
)
def test_an_observer_can_follow_area_alone_or_the_hull_alone(shipped, weights, cue):
    pairs, _, _ = pairs_of(shipped, "pairs-dewind")
    expected = norm.cdf([2 * np.log2(cue(pair.a) / cue(pair.b)) for pair in pairs])
    assert ComparisonObserver(model="cues", number=1, lapse=0, **weights).p_a(pairs) == pytest.approx(expected)


def test_joined_pairs_and_clustering_make_an_array_look_fewer(shipped):
    pairs, n_a, n_b = pairs_of(shipped, "pairs-connectedness")
    joined = np.array([int(pair.facts["grouping"][-1]) for pair in pairs])
    on_a = np.array([pair.facts["grouped"] == "a" for pair in pairs])
    balanced = n_a - joined * on_a == n_b - joined * ~on_a
    assert ComparisonObserver(joined_loss=1).p_a(pairs)[balanced] == pytest.approx(0.5)
    twins = [pair for pair in pairs_of(shipped, "pairs-clustering")[0] if len(pair.a) == len(pair.b)]
    a_is_clustered = [(pair.facts["grouped"] == "a") == (pair.facts["grouping"] == "clustered") for pair in twins]
    assert (ComparisonObserver(clustering_effect=-0.2).p_a(twins) < 0.5).tolist() == a_is_clustered


def test_a_session_records_each_pair_once_with_its_facts_and_its_arrays(small):
    config = small(
        stimuli={"pairs-connectedness": {"repeats": 1}}, tasks={"comparison": {"stimuli": "pairs-connectedness"}}
    )
    (folder,) = simulate(config, "comparison", 1, Path("sessions"))
    rows, arrays = rows_of(folder / "trials.csv"), read_arrays(folder / "dots.csv")
    assert [row["phase"] for row in rows] == ["practice"] * 8 + ["main"] * 42
    assert len({row["pair"] for row in rows}) == 50
    for row in rows:
        assert [len(arrays[row[f"array_{side}"]]) for side in "ab"] == [int(row["n_a"]), int(row["n_b"])]
        assert row[f"n_{row['standard']}"] == "12"
        assert row["grouping"] == f"joined-{arrays[row['array_' + row['grouped']]].n_joined_pairs}"


def test_factors_keep_the_side_with_more_balanced_and_the_left_key_on_the_left(small):
    factors = {"layout": {"beside": {}, "after": {"arrangement": "sequential", "mask_ms": 100}}}
    config = small(
        stimuli={"pairs-ratios": {"repeats": 2}}, tasks={"comparison": {"factors": factors, "feedback_ms": 300}}
    )
    for folder in simulate(config, "comparison", 2, Path("sessions")):
        main = [row for row in rows_of(folder / "trials.csv") if row["phase"] == "main"]
        cells = Counter((row["layout"], row["shown"], int(row["n_a"]) > int(row["n_b"])) for row in main)
        assert len(cells) == 4 and set(cells.values()) == {12}
        assert {(row["response"], row["press"]) for row in main} == {("a", "f"), ("b", "j")}
        attempt = next(row["attempt"] for row in main if row["layout"] == "after")
        frames = Counter(row["screen"] for row in rows_of(folder / "frames.csv") if row["attempt"] == attempt)
        assert frames == {"stimulus": 28, "mask_a": 14, "gap": 84, "stimulus_b": 28, "mask": 14, "blank": 1}


def test_a_session_that_was_cut_short_resumes_to_the_same_pairs(small):
    config = small(stimuli={"pairs-ratios": {"repeats": 1, "practice": 0}})
    whole, _ = run_watched(config, "comparison", participant="a")
    cut, _ = run_watched(config, "comparison", participant="b")
    path = cut.place.folder / "trials.csv"
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:6]))
    record = cut.place.folder / "session.json"
    record.write_text(record.read_text().replace('"complete"', '"running"'))
    run_watched(config, "comparison", participant="b", resume=True)
    assert [row["pair"] for row in rows_of(path)] == [row["pair"] for row in rows_of(whole.place.folder / "trials.csv")]


@pytest.mark.parametrize(
    ("changes", "message"), [({"separation_deg": 10}, "must be 13 or more"), ({"stimuli": "dots"}, "no set of pairs")]
)
def test_a_task_that_cannot_be_shown_is_refused(small, changes, message):
    with pytest.raises(InputError, match=message):
        small(tasks={"comparison": changes})


def check_on_screen(shot, array, centre_deg):
    """Each dot, in its colour, and each line lies within a pixel of its place, and nothing else is in the field."""
    x, y = np.meshgrid(np.arange(1024) - 511.5 - centre_deg * PX_PER_DEG, 383.5 - np.arange(768))
    inside = np.hypot(x, y) < 6.1 * PX_PER_DEG
    red, green, blue = shot.transpose(2, 0, 1)
    for name, mask in (("red", red - green > 128), ("lime", green - red > 128)):
        labels, count = ndimage.label(mask & inside)
        found = np.array([ndimage.mean(axis, labels, range(1, count + 1)) for axis in (x, y)]).T
        wanted = array.xy[np.array(array.color) == name] * PX_PER_DEG
        assert count == len(wanted) and np.linalg.norm(found[:, None] - wanted, axis=2).min(axis=0).max() < 1
    labels, count = ndimage.label((blue > 150) & inside, np.ones((3, 3)))
    assert count == len(array.lines) == 4
    for line in array.lines:
        start, end = line.ends * PX_PER_DEG
        middle, along = (start + end) / 2, (end - start) / np.linalg.norm(end - start)
        own = labels == labels.flat[np.hypot(x - middle[0], y - middle[1]).argmin()]
        points = np.column_stack([x[own], y[own]]) - middle
        hidden = len(array.dots_at_ends(line)) * array.size_deg[0] / 2 * PX_PER_DEG
        half = (np.linalg.norm(end - start) - hidden) / 2
        assert np.abs(points @ (along[::-1] * [1, -1])).max() < line.width_deg / 2 * PX_PER_DEG + 1
        # Along a slanting line, the centres of pixels are up to a diagonal apart.
        assert [-(points @ along).min(), (points @ along).max()] == pytest.approx([half, half], abs=2**0.5)


@pytest.mark.window
@pytest.mark.parametrize("arrangement", ["side-by-side", "sequential"])
def test_a_window_shows_both_arrays_with_their_colours_and_lines_and_takes_real_keys(small, screen, arrangement):
    recipe = {"colors": ["red", "lime"], "repeats": 1, "practice": 0, "groupings": {"joined-0": None, "joined-1": None}}
    task = {"stimuli": "pairs-connectedness", "arrangement": arrangement, "duration_ms": 1500, "respond_ms": 20000}
    small(stimuli={"pairs-connectedness": recipe}, tasks={"comparison": task}, session={"max_repeats": 0})
    process = screen.start("session", "comparison", "--participant", "p", "--pilot", "--trials", 2)
    screen.dismiss()

    def has_dots(shot):
        return (shot[..., 0] - shot[..., 1] > 128).any()

    seen = []
    for key, other in ("jf", "fj"):
        seen.append([first := screen.wait_for(has_dots, "the dots")])
        if arrangement == "sequential":
            screen.xdotool("key", other)  # before there is anything to compare
            seen[-1].append(screen.wait_for(lambda s, a=first: has_dots(s) and not np.array_equal(s, a), "the second"))
        screen.wait_for(lambda shot: not has_dots(shot), "the dots to go")
        screen.xdotool("key", key)
    screen.dismiss()
    assert screen.finish(process).returncode == 0
    rows, arrays = screen.rows(), read_arrays(next(Path("data/sessions").glob("*/dots.csv")))
    assert [(row["press"], row["response"]) for row in rows] == [("j", "b"), ("f", "a")]
    apart_deg = 7.5 if arrangement == "side-by-side" else 0
    for row, shots in zip(rows, seen, strict=True):
        check_on_screen(shots[0], arrays[row["array_a"]], -apart_deg)
        check_on_screen(shots[-1], arrays[row["array_b"]], apart_deg)
