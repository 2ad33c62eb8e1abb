from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import shapely
from scipy.spatial import ConvexHull, KDTree
from scipy.spatial.distance import pdist

from dotlab import workers
from dotlab.errors import InputError
from dotlab.models.geometry.alpha_shape import alpha_shape
from dotlab.models.geometry.window.search import group_dots
from dotlab.stimuli.elements import Array
from dotlab.stimuli.export import file_stems
from dotlab.stimuli.features import measure
from dotlab.stimuli.known_choices import known_choices
from dotlab.stimuli.sets import generate, search, verify

PINNED = {
    "dots": "fc4acab6dcf52865",
    "dots-feedback": "c7b2bf8cac0ca3be",
    "color": "3e73250fff285f44",
    "orientation": "1ce7d1e98532f1d7",
}


@pytest.mark.parametrize("name", PINNED)
def test_the_shipped_sets_are_pinned_and_follow_the_papers(shipped, name):
    stimuli = generate(shipped.blueprint(name))
    assert stimuli.checksum.startswith(PINNED[name])
    closest = min(pdist(array.xy).min() for array in stimuli.main)
    if name.startswith("dots"):
        numbers = Counter(map(len, stimuli.main))
        assert sorted(numbers) == list(range(5, 36)) and np.ptp(list(numbers.values())) <= 1
        assert (len(stimuli.main), len(stimuli.practice), len(stimuli.masks[0])) == (
            180 if name == "dots" else 198,
            10,
            120,
        )
        assert closest >= 0.96
    else:
        levels = Counter((len(array), array.n_a) for array in stimuli.main)
        assert len(levels) == 34 and set(levels.values()) == {100} and closest >= 22 / 60


def test_the_controlled_preset_keeps_its_promises_with_any_number_of_workers(shipped, monkeypatch):
    monkeypatch.setattr(workers, "_START_UP_S", 0)
    stimuli = generate(blueprint := shipped.blueprint("dots-controlled"))
    assert search(blueprint) == known_choices(blueprint.fingerprint).choices
    assert stimuli.checksum.startswith("235474ec7bb2497d")
    rows = [
        (len(a), len(a) / group_dots(a.xy, 4).n_groups, ConvexHull(a.xy).volume, pdist(a.xy).min())
        for a in stimuli.main
    ]
    table = pd.DataFrame(rows, columns=["n", "ci", "hull", "closest"])
    assert sorted(set(table.n)) == list(range(10, 36)) and table.closest.min() >= 1
    assert abs(table.ci.corr(table.n)) < 0.1
    for _, own in table.groupby("n"):
        assert own.ci.max() / own.ci.min() >= 2 and abs(own.ci.corr(own.hull)) < 0.2


def test_a_recipe_can_hold_one_feature_and_free_another_from_number(small):
    control = {"hold": {"hull_area_deg2": [50, 120]}, "uncorrelated": ["total_area_deg2"], "candidates": 60}
    arrays = generate(
        small(stimuli={"dots": {"dot_deg": [0.6, 1.2], "spread": [0.6, 1], "control": control}}).blueprint("dots")
    ).main
    assert all(50 <= ConvexHull(array.xy).volume <= 120 for array in arrays)
    assert abs(np.corrcoef([(len(array), np.sum(array.size_deg**2)) for array in arrays], rowvar=False)[0, 1]) < 0.1


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"control": {"hold": {"hull_area_deg2": [900, 999]}}}, "They reach"),
        ({"control": {"uncorrelated": ["total_area_deg2"]}}, "No choice of arrays makes total_area_deg2 uncorrelated"),
        ({"control": {"uncorrelated": ["hul_area"]}}, "Did you mean hull_area_deg2"),
        ({"control": {"candidates": 8, "unexplained": {"n_groups": {"sd": 2, "by": []}}}}, "is the most"),
        ({"numbers": [5, 900]}, "164 would"),
    ],
)
def test_a_recipe_that_cannot_be_met_is_refused(small, changes, message):
    with pytest.raises(InputError, match=message):
        generate(small(stimuli={"dots": changes}).blueprint("dots"))


def test_equal_area_gives_both_colours_the_same_area_at_every_level(small):
    for array in generate(small(stimuli={"color": {"equal_area": True}}).blueprint("color")).main:
        red, green = (np.sum(array.of_kind(kind).size_deg ** 2) for kind in ("disc_a", "disc_b"))
        assert red == pytest.approx(green, rel=0.005) and array.size_deg.max() <= 0.3667


def test_features_of_a_square_have_their_closed_forms():
    square = Array.of("s", [[0, 0], [6, 0], [0, 6], [6, 6]], 1.0, ["disc_a", "disc_a", "disc_a", "disc_b"])
    expected = {
        "n_groups": 4,
        "clustering_index": 1,
        "hull_area_deg2": 36,
        "alpha_area_deg2": 36,
        "density_per_deg2": 1 / 9,
        "total_area_deg2": np.pi,
        "total_perimeter_deg": 4 * np.pi,
        "nearest_neighbour_deg": 6,
        "occupancy_deg2": 16 * np.pi,
        "dewind_size": np.log2(np.pi**2 / 4),
        "dewind_spacing": np.log2(36 * 9),
        "rms_radius_deg": np.sqrt(18),
        "n_groups_lower_bound": 4,
        "n_dots_a": 3,
        "hull_area_deg2_a": 18,
        "n_dots_b": 1,
    }
    found = measure(square, 4, 2)
    assert {name: found[name] for name in expected} == pytest.approx(expected)
    assert measure(Array.of("l", [[0, 0]], 0.3, "line_a", 20, 0.1), 4, 1)["total_area_deg2"] == pytest.approx(0.03)


def test_a_stored_set_is_described_verified_and_never_written_over(small, dotlab):
    small()
    assert dotlab("stimuli", "dots", "--png", "--svg").status == 0
    folder = Path("data/stimuli/dots")
    assert {"contact-sheet.png", "features.png", "features.csv"} < {path.name for path in folder.iterdir()}
    assert len(list(folder.glob("png/*.png"))) == len(list(folder.glob("svg/*.svg"))) == 28
    before = (folder / "dots.csv").read_text()
    refused = dotlab("stimuli", "dots", "--seed", 9)
    assert (refused.status, (folder / "dots.csv").read_text()) == (2, before) and "differs in seed" in refused.err
    (folder / "dots.csv").write_text(before, newline="\r\n")
    assert "intact, and regenerates" in dotlab("stimuli", "--verify").out
    (folder / "set.json").write_text((folder / "set.json").read_text().replace('"seed": 1', '"seed": 2'))
    assert "now gives other elements" in dotlab("stimuli", "--verify").err
    (folder / "dots.csv").write_text(before.replace("0.96", "0.95", 1))
    assert "not intact" in dotlab("stimuli", "dots", "--verify").err


def test_a_labs_own_arrays_become_a_set(small):
    Path("own.csv").write_text("array,x_deg,y_deg\nring,0,0\nring,3,1\nPractice1,1,1\n")
    config = small(stimuli={"dots": {"positions": "own.csv"}})
    stimuli = config.stimulus_set("dots")
    assert [(a.name, a.xy.tolist(), a.size_deg[0]) for a in stimuli.main] == [("ring", [[0, 0], [3, 1]], 0.96)]
    assert [array.name for array in stimuli.practice] == ["practice1"]
    Path("own.csv").unlink()
    assert verify(config.data("stimuli") / "dots").checksum == stimuli.checksum
    for rows, message in (
        ("ring,0,1,", "differs in positions"),
        ("a,9.9,0,", "outside the field"),
        ("../a,0,0,", "cannot be used"),
        ("a,0,0,3\na,1,0,3\na,6,0,0.5", "overlap"),
    ):
        Path("own.csv").write_text(f"array,x_deg,y_deg,size_deg\n{rows}\n")
        with pytest.raises(InputError, match=message):
            config.stimulus_set("dots")


def unexplained_sd(arrays, cues):
    """By least squares on a term for each number, with the index and the cues in logs."""
    n = np.array([len(array) for array in arrays])
    index = np.log(n / [group_dots(array.xy, 4).n_groups for array in arrays])
    terms = np.column_stack([n[:, None] == np.unique(n), np.log([cues(array.xy) for array in arrays])])
    return np.std(index - terms @ np.linalg.lstsq(terms, index)[0])


def rival_cues(xy):
    discs = [shapely.union_all(shapely.buffer(shapely.points(xy), radius)).area for radius in (1, 1.5, 2)]
    nearest = KDTree(xy).query(xy, 2)[0][:, 1].mean()
    return [ConvexHull(xy).volume, nearest, *discs, alpha_shape(xy).area_deg2, np.sqrt(xy.var(axis=0).sum())]


@pytest.mark.parametrize(
    ("name", "pinned"), [("dots-unconfounded", "d5220544face42b1"), ("dots-unconfounded-feedback", "8bb07c54496979e3")]
)
def test_in_the_unconfounded_sets_clustering_varies_apart_from_its_rivals(shipped, name, pinned):
    stimuli = generate(shipped.blueprint(name))
    assert stimuli.checksum.startswith(pinned) and {len(array) for array in stimuli.main} == set(range(5, 36))
    assert unexplained_sd(stimuli.main, rival_cues) > 0.19


def test_any_recipe_can_promise_an_unexplained_spread(small):
    by = ["hull_area_deg2", "total_area_deg2", "occupancy_deg2@1.5"]
    control = {"candidates": 60, "unexplained": {"clustering_index": {"sd": 0.17, "by": by}}}
    plain, chosen = (
        unexplained_sd(
            generate(small(stimuli={"dots": own}).blueprint("dots")).main, lambda xy: rival_cues(xy)[::3][:2]
        )
        for own in ({}, {"control": control})
    )
    assert plain < 0.12 and chosen >= 0.17


def test_no_shipped_recipe_makes_a_session_wait_for_a_search(shipped):
    searching = [name for name, recipe in shipped.stimuli.items() if getattr(recipe, "chooses", False)]
    assert len(searching) >= 4
    for name in searching:
        blueprint = shipped.blueprint(name)
        assert known_choices(blueprint.fingerprint).checksum == generate(blueprint).checksum
        assert known_choices(shipped.blueprint(name, seed=99).fingerprint) is None


@pytest.mark.parametrize(
    ("numbers", "shown"),
    [([8, 11], {8, 9, 10, 11}), ([32, 8, 16], {8, 16, 32}), ({"exactly": [8, 16]}, {8, 16}), (9, {9}), ([9], {9})],
)
def test_two_numbers_are_a_range_and_any_other_list_is_exact(small, numbers, shown):
    config = small(stimuli={"dots": {"numbers": numbers}})
    made, stored = config.stimulus_set("dots"), config.stimulus_set("dots")
    assert Counter(map(len, made.main)) == dict.fromkeys(shown, 24 // len(shown))
    assert set(map(len, made.practice)) <= shown and stored.checksum == made.checksum


def test_a_set_names_none_of_the_users_folders_and_exports_under_names_that_windows_keeps(small, dotlab):
    Path("dr-secret").mkdir()
    Path("dr-secret/own.csv").write_text("array,x_deg,y_deg\naux,0,0\naux_,1,1\nNUL,2,2\ncom1,3,4\n")
    small(stimuli={"dots": {"positions": "dr-secret/own.csv", "practice": 0, "masks": {"count": 1}}})
    assert dotlab("stimuli", "dots", "--png").status == 0 == dotlab("stimuli", "--verify").status
    text = Path("data/stimuli/dots/set.json").read_text()
    assert '"own.csv"' in text and "secret" not in text and Path.cwd().name not in text
    assert {path.stem for path in Path("data/stimuli/dots/png").iterdir()} == {
        "aux__",
        "aux_",
        "NUL_",
        "com1_",
        "mask01",
    }
    assert file_stems(["a", "A", "a_"]) == ["a", "A__", "a_"]


def test_proportion_displays_get_their_groups_on_request(small, dotlab):
    small(stimuli={"color": {"repeats": 1, "practice": 0, "levels": {65: [32]}}})
    dotlab("stimuli", "color")
    quick = pd.read_csv("data/stimuli/color/features.csv")
    dotlab("stimuli", "color", "--groups")
    full = pd.read_csv("data/stimuli/color/features.csv")
    assert "n_groups" not in quick and full[quick.columns].equals(quick) and (full.n_groups_a >= 1).all()
