"""Placing dots beside cogstim, and antialiased PNGs beside PyNSN."""

from pathlib import Path

import numpy as np
import pynsn
from cogstim.helpers.dots_core import DotsCore
from pynsn.image import pil_image

from dotlab.experiments.config import load_config
from dotlab.stimuli.export import save_png
from dotlab.stimuli.placement import scatter
from tests.benchmarks.stopwatch import command_s, mean_s, say, seconds, versus


def main():
    config, rng = load_config(), np.random.default_rng(5)
    view = config.view("color")
    # Both place discs of 22′ in a round field of 8.7°.
    peer = DotsCore(round(view.field_px[1]), "red", min_point_radius=14, max_point_radius=15)
    for n in (35, 65):
        ours_s = mean_s(lambda n: scatter(n, view.field, 22 / 60, 22 / 60, rng), [n] * 500)
        versus(f"Placing {n} dots", ours_s, "cogstim", mean_s(lambda n: peer.design_n_points(n, "colour_1"), [n] * 500))

    def stimulus(array):
        made = pynsn.NSNStimulus(
            pynsn.Rectangle(size=view.size_px, attribute="grey"), min_distance=0, min_distance_target_area=0
        )
        for xy, size, kind in zip(
            array.xy * view.px_per_deg, array.size_deg * view.px_per_deg, array.kind, strict=True
        ):
            made.shape_add(pynsn.Dot(diameter=size, xy=xy, attribute="red" if kind == "disc_a" else "green"))
        return made

    arrays = config.stimulus_set("color").main[::100]
    ours_s = mean_s(lambda array: save_png(array, view, Path("ours.png")), arrays)
    peer_s = mean_s(
        lambda made: pil_image.create(made, antialiasing=True).save("theirs.png"), list(map(stimulus, arrays))
    )
    versus("A PNG of 1024 × 768 pixels", ours_s, "PyNSN", peer_s)
    say("The four original sets", seconds(command_s("stimuli", "dots", "dots-feedback", "color", "orientation")))
    say(
        "The controlled preset, from the command line", seconds(command_s("stimuli", "dots-controlled", "--seed", 2027))
    )
