"""Runs the search for each shipped recipe that has one, and writes what it chose into the product."""

import json

from dotlab.experiments.config import SHIPPED, load_config
from dotlab.stimuli.known_choices import TABLE
from dotlab.stimuli.sets import assemble, search

if __name__ == "__main__":
    config, entries = load_config(SHIPPED), []
    for name, recipe in config.stimuli.items():
        if getattr(recipe, "chooses", False):
            choices = search(blueprint := config.blueprint(name))
            entry = {"set": name, "checksum": assemble(blueprint, choices).checksum, "choices": choices}
            entries.append(f' "{blueprint.fingerprint}": {json.dumps(entry)}')
    TABLE.write_text("{\n" + ",\n".join(entries) + "\n}\n", encoding="utf-8")
