"""What the model was shown of the files, and what it was not."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from ...tools.collection import Collection
from ...tools.results import Result


def coverage(files: Collection, results: Sequence[Result]) -> dict[str, Any]:
    places = dict.fromkeys(place for result in results for place in result.places)
    return {
        "places": [{k: v for k, v in asdict(place).items() if v} for place in places],
        "queries": list(dict.fromkeys(result.query for result in results if result.query)),
        "not_read": ["Only the places that are listed were read."],
    }
