"""The options that are written NAME=VALUE."""

from __future__ import annotations

import json
from typing import Any

from ..errors import InvalidInputError


def assignments(given: list[str] | None, option: str) -> dict[str, Any]:
    values = {}
    for assignment in given or ():
        name, equals, text = assignment.partition("=")
        if not (name.strip() and equals):
            raise InvalidInputError(f"{option} takes NAME=VALUE.")
        try:
            values[name.strip()] = json.loads(text, parse_constant=str)
        except ValueError:
            values[name.strip()] = text
    return values
