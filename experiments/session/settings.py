"""The session section of config.yaml."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from dotlab.settings import Code, Count, Settings, Whole


def template(*fields: str) -> AfterValidator:
    """Text that may hold these {fields}, and no misspelt one."""

    def check(text: str) -> str:
        if unknown := set(re.findall(r"\{(\w+)\}", text)) - set(fields):
            raise ValueError(f"{{{min(unknown)}}} is not one of {', '.join(f'{{{name}}}' for name in fields)}")
        return text

    return AfterValidator(check)


def fill(text: str, **values: object) -> str:
    return re.sub(r"\{(\w+)\}", lambda match: str(values[match[1]]), text)


class Texts(Settings):
    proceed: str
    practice: str
    main: str
    rest: Annotated[str, template("done", "total")]
    closing: str
    stop: str
    mistimed: str
    unanswered: str
    paused: str = "Paused, because another window has the keyboard.\n\nClick here, then press the space bar to go on."


class SessionSettings(Settings):
    max_repeats: Annotated[Whole, Field(le=100)]
    pause_after: Count
    font: str
    direction: Code[Literal["ltr", "rtl", "arabic"]]
    texts: Texts
