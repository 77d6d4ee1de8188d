"""What a model claims, and what checking it gave."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from ..document.json_form import place_dict
from ..document.places import Place

Status = Literal["found", "derived", "missing", "unchecked"]


class Claim(NamedTuple):
    quote: str
    field: str | None = None
    """The path of a value in a typed answer, such as "lines.0.amount"."""
    value: object = None
    """That field's value, as JSON gives it."""


@dataclass(frozen=True, slots=True)
class Evidence:
    """A model's quote, checked against the files. It shows where a value stands, and not that it
    is the right one."""

    quote: str
    """The model's words, or the SQL query that gave the value."""
    places: tuple[Place, ...]
    """Where the files say that. There are none if it is "missing" or "unchecked"."""
    status: Status
    """"found": the quote is in the file, and holds the value. "derived": the quote is there, and
    the value is not in it. "missing": the file does not say that. "unchecked": there is no text to
    check against, as for a scan without the `ocr` extra."""

    def to_dict(self) -> dict[str, Any]:
        """Plain values for JSON, as in `reply.meta["evidence"]`."""
        places = [place_dict(place) for place in self.places]
        return {"quote": self.quote, "places": places, "status": self.status}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Evidence:
        """The evidence that `to_dict` gave this for."""
        places = (
            Place(**one | {"box": one.get("box") and tuple(one["box"])}) for one in data["places"]
        )
        return cls(data["quote"], tuple(places), data["status"])
