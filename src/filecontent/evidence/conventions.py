"""How a file writes its numbers and dates, as shown by those that can be read in one way only."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

# Not "1.1" or "1,2", which number sections and lists in any convention, nor "30.04." of a date.
_AMOUNT = re.compile(
    r"(?<![\d.,:/])(?!\d\d\.[01]\d\.)(?:\d{1,3}(?:([.,])\d\d\d?)+(?!\1)[.,]\d+"
    r"|\d{1,3}([.,])(?:\d\d\d?\2)+\d{3}|\d+([.,])\d\d|0([.,])\d+)(?![.,]?\d)"
)
_DATE = re.compile(r"(?<![\d./])(\d\d?)([-/.])(\d\d?)\2(?:19|20)?\d\d(?![./]?\d)")
_OTHER_MARK = {".": ",", ",": "."}
_ENOUGH = 500
_CLEAR_SHARE = 0.75


class Convention(NamedTuple):
    """Each is empty where the file shows none, or several."""

    mark: str = ""
    """The decimal mark."""
    group: str = ""
    """The sign between thousands, if it is a point or a comma."""
    order: str = ""
    """Whether the "day" or the "month" comes first."""

    def completed(self, wider: Convention) -> Convention:
        if self.mark and self.mark != wider.mark:  # a part by another hand
            return self
        return Convention(wider.mark, self.group or wider.group, self.order or wider.order)


def convention_of(text: str, is_workbook: bool = False) -> Convention:
    """The numbers that a workbook stores are given with a point, whatever its language."""
    amounts = [one.groups("") for one in islice(_AMOUNT.finditer(text), _ENOUGH)]
    groups = [first or second for first, second, _, _ in amounts if first or second]
    marks = [*map(_OTHER_MARK.__getitem__, groups), *("".join(one[2:]) for one in amounts)]
    dates = (
        (int(one[1]), int(one[3]))
        for one in islice(_DATE.finditer(text), _ENOUGH)
        if one[2] == "/" or len(one[0]) > len("12-30-45")  # that may be a bank's sort code
    )
    orders = ("day" if a > b else "month" for a, b in dates if 0 < min(a, b) <= 12 < max(a, b) < 32)
    mark = _prevailing([*marks, "." * is_workbook])
    # Where the decimal mark is a comma, a date does not begin with its month.
    return Convention(mark, _prevailing(groups), _prevailing(orders) or "day" * (mark == ","))


def _prevailing(shown: Iterable[str]) -> str:
    counts = Counter(filter(None, shown))
    return next((one for one in counts if counts[one] >= _CLEAR_SHARE * counts.total()), "")
