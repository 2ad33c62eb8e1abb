"""Each stimulus set that was shown, from the recipe and the appearance that its sessions stored."""

from collections.abc import Iterator, Sequence
from typing import Any

from pydantic import TypeAdapter

from dotlab.analysis.wording import counted, listed, span
from dotlab.experiments.session.records import SessionRecord
from dotlab.stimuli.recipes import DotArrays, DotsRecipe, ExactNumbers, PairsRecipe, ProportionRecipe, Recipe

_NAMED = {(0, 0, 0): "black", (255, 255, 255): "white", (255, 0, 0): "red", (0, 0, 255): "blue"}


def stimuli_text(records: Sequence[SessionRecord]) -> list[str]:
    """A paragraph for each set. What it shares with the one before is not said again."""
    paragraphs, before = {}, list[str]()
    for record in records:
        for name, checksum in (record.stimulus_sets or {record.stimulus_set: record.stimulus_checksum}).items():
            if (key := (checksum, str(record.config["appearance"]))) in paragraphs:
                continue
            recipe: Recipe = TypeAdapter(Recipe).validate_python(record.config["stimuli"][name])
            looks = record.config["appearance"][recipe.looks]
            contents, *details = _sentences(recipe, looks)
            opening = f"The set {name} (seed {recipe.seed}, checksum {checksum[:8]}) held {contents}."
            paragraphs[key] = " ".join([opening, *(["All else was as above."] if details == before else details)])
            before = details
    return list(paragraphs.values())


def colour_text(colour: Any) -> str:
    if isinstance(colour, dict):
        return f"{colour['gun']}, {colour['cd_m2']:g} cd/m²"
    if isinstance(colour, str):
        return colour
    name = _NAMED.get(tuple(colour), "grey" if len(set(colour)) == 1 else "")
    return ", ".join(filter(None, (name, "RGB {} {} {}".format(*colour))))


def _sentences(recipe: Recipe, looks: dict[str, Any]) -> Iterator[str]:
    colours = {kind: colour_text(colour) for kind, colour in looks["elements"].items()}
    if isinstance(recipe, ProportionRecipe):
        yield from _proportions(recipe, colours)
    else:
        yield _single_arrays(recipe) if isinstance(recipe, DotsRecipe) else _pairs(recipe)
        yield from _dots(recipe, colours)
    field, surround = colour_text(looks["field"]), colour_text(looks["surround"])
    shape = "an ellipse" if recipe.field.shape == "ellipse" else "a rectangle"
    ground = f"on a plain screen ({field})" if field == surround else f"({field}) on a surround ({surround})"
    yield (
        f"The field was {shape} of {recipe.field.width_deg:g}° × {recipe.field.height_deg:g}° {ground}, "
        f"seen from {looks['distance_cm']:g} cm."
    )


def _numbers(recipe: DotArrays) -> str:
    exact = isinstance(recipe.numbers, ExactNumbers)
    return listed(map(str, recipe.each_number), "or") if exact else span(recipe.each_number)


def _single_arrays(recipe: DotsRecipe) -> str:
    if recipe.positions:
        return "the lab's own arrays"
    text = f"{counted(recipe.arrays, 'random array')} of {_numbers(recipe)} dots"
    if recipe.clump_deg:
        text += f", gathered in clumps {recipe.clump_deg:g}° wide"
    if recipe.spread != (1, 1):
        text += f", in {span([100 * share for share in recipe.spread])}% of the field's width and height"
    control = recipe.control
    promises = [
        *(f"{feature} lay within {span(limits)}" for feature, limits in control.hold.items()),
        *(f"{feature} did not correlate with number" for feature in control.uncorrelated),
        *(f"{feature} spanned a factor of {ratio:g} at each number" for feature, ratio in control.span.items()),
        *(f"{first} did not correlate with {second}" for first, second in control.apart),
        *(
            f"log {feature} kept an SD of at least {rule.sd:g} beyond {listed(rule.by)}"
            for feature, rule in control.unexplained.items()
        ),
    ]
    if promises:
        text += f", chosen so that {listed(promises)}".replace("_deg2", "").replace("_deg", "").replace("_", " ")
    return text


def _pairs(recipe: PairsRecipe) -> str:
    if recipe.positions:
        return "the lab's own pairs of arrays"
    if recipe.design == "standard":
        text = f"pairs of a standard of {recipe.standard} dots and a probe of {_numbers(recipe)}"
        if kinds := [_grouping(name, one.model_dump(exclude_defaults=True)) for name, one in recipe.groupings.items()]:
            text += f", with the {recipe.grouped} grouped as {listed(kinds, 'or')}"
    else:
        text = f"pairs of arrays of {_numbers(recipe)} dots in the ratios {listed(recipe.ratios)}, "
        if recipe.design == "ratios":
            text += f"with total area {listed(recipe.areas, 'or')} with number"
        else:
            text += "whose dot size and spacing varied independently of number over four-fold ranges"
    return f"{text} ({recipe.repeats} of each kind, both ways round)"


def _grouping(name: str, settings: dict[str, Any]) -> str:
    words = {"joined": "{} joined pairs", "color_by": "coloured by {}", "clustering": "clustering index × {}"}
    return f"{name} ({', '.join(words[key].format(value) for key, value in settings.items()) or 'plain'})"


def _dots(recipe: DotArrays, colours: dict[str, str]) -> Iterator[str]:
    colour = (
        listed(map(colour_text, recipe.colors)) + f", mixed by {recipe.color_by}" if recipe.colors else colours["dot"]
    )
    if recipe.positions:
        yield f"Dots ({colour}) were {recipe.dot_deg[1]:g}° wide unless the lab's table gave their size or colour."
    elif isinstance(recipe, PairsRecipe) and recipe.design != "standard":
        jitter = f", and by up to {recipe.size_jitter:.0%} within an array" if recipe.size_jitter else ""
        yield (
            f"Dots ({colour}) lay at least {recipe.gap_deg:g}° apart. Their diameter varied from a base of "
            f"{span(recipe.dot_deg)}° as the design required{jitter}."
        )
    else:
        yield f"Dots ({colour}) were {span(recipe.dot_deg)}° wide, with gaps of at least {recipe.gap_deg:g}°."
    if (lines := recipe.lines).total and not recipe.positions:
        joined = f", of which {listed(map(str, lines.joined), 'or')} joined two dots" if any(lines.joined) else ""
        yield f"Arrays had {counted(lines.total, 'line')} of {span(lines.length_deg)}° × {lines.width_deg:g}°{joined}."


def _proportions(recipe: ProportionRecipe, colours: dict[str, str]) -> Iterator[str]:
    first = "of the first colour" if recipe.attribute == "color" else "tilted left"
    levels = "; ".join(f"{_run_of(counts)} of {total}" for total, counts in sorted(recipe.levels.items()))
    yield f"{counted(recipe.repeats, 'random display')} at each level, with {levels} elements {first}"
    if recipe.attribute == "color":
        area = ", scaled so that the two colours had equal area" if recipe.equal_area else ""
        what = f"discs ({colours['disc_a']} or {colours['disc_b']}) of {span(recipe.disc_arcmin)}′{area}"
    else:
        colour = listed(dict.fromkeys([colours["line_a"], colours["line_b"]]), "or")
        what = "lines ({}) of {:g}′ × {:g}′, tilted by ±{:g}°".format(colour, *recipe.line_arcmin, recipe.tilt_deg)
    yield f"Elements were {what}, with centres at least {recipe.spacing_arcmin:g}′ apart."


def _run_of(counts: list[int]) -> str:
    unbroken = len(counts) > 2 and max(counts) - min(counts) == len(counts) - 1
    return span(counts) if unbroken else listed(map(str, sorted(counts)), "or")
