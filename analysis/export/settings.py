"""The config of an export: what the sessions really ran with, and how the study was analysed."""

import io
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from dotlab.analysis.export.anonymity import public_settings
from dotlab.analysis.study.study import Study
from dotlab.experiments.config import SHIPPED, Config
from dotlab.experiments.session.shaping import shareable
from dotlab.settings import read_yaml

_HOLD_ENTRIES = ("stimuli", "tasks", "levels", "factors", "fields", "hold", "span", "unexplained", "groupings")


def config_files(config: Config, study: Study) -> dict[str, bytes]:
    """config.yaml, and the lab's own tables of positions that it names."""
    values, used = shareable(config), set(study.used.session)
    records = [file.record for name, file in study.files.items() if file.record and name in used]
    # A session may have run with a preset, or before the config was edited.
    for (task, _), record in {(one.task, one.stimulus_set): one for one in records}.items():
        values |= {section: record.config[section] for section in ("monitor", "appearance", "session")}
        own, now = dict(record.config["tasks"][task]), values["tasks"].get(task, {}).get("observer", {})
        if record.format == 1:  # whose one observer held the parameters of every task
            own["observer"] = {key: value for key, value in own["observer"].items() if key in now}
        values["tasks"][task] = own
        values["stimuli"] |= {
            name: record.config["stimuli"][name] for name in record.stimulus_sets or [record.stimulus_set]
        }
    values, shipped, files = public_settings(values), read_yaml(SHIPPED), {}
    values["analysis"]["exclude"] = config.analysis.exclude.model_dump(exclude={"participants", "sessions"})
    for name, recipe in values["stimuli"].items():
        if given := recipe.get("positions"):
            recipe["positions"] = f"sourcedata/{name}{Path(given).suffix}"
            if source := _positions_file(config, name):
                files[recipe["positions"]] = source.read_bytes()
    values = _with_removals(values, shipped)
    text, writer = io.StringIO(), YAML(typ="safe", pure=True)
    writer.default_flow_style, writer.sort_base_mapping_type_on_output = None, False  # type: ignore[assignment]
    writer.dump(values, text)
    return files | {"config.yaml": text.getvalue().encode()}


def _positions_file(config: Config, name: str) -> Path | None:
    """The copy that the stored set keeps is the one that was shown."""
    configured = getattr(config.stimuli.get(name), "positions", None)
    places = [*config.data("stimuli").glob(f"{name}/source/*"), *([Path(configured)] if configured else [])]
    return next(filter(Path.is_file, places), None)


def _with_removals(values: dict[str, Any], shipped: dict[Any, Any], are_entries: bool = False) -> dict[str, Any]:
    """A config is read on top of the shipped one, where only a null takes an entry away."""
    values = dict(values)
    for key, entry in shipped.items():
        if key == "like" or (are_entries and str(key) not in values):
            values[str(key)] = None
        elif isinstance(entry, dict) and isinstance(values.get(str(key)), dict):
            values[str(key)] = _with_removals(values[str(key)], entry, key in _HOLD_ENTRIES)
    return values
