"""Words whose colour sets them apart from their neighbours, as a red figure's does."""

from __future__ import annotations

import re
from collections import Counter
from itertools import groupby
from statistics import median

from pypdfium2 import PdfPage, raw

from ...document.colours import SIGNALS, name_of
from .objects import Colour
from .text_layer import Fragment

_THEME_SHARE = 0.4  # of a page's characters
_MARGIN = 0.06  # of a page's height, where its number and running titles are
_is_label = re.compile(r"\w{1,2}[.)]").fullmatch
_is_of_code = re.compile(r"(?i)mono(?!type)|courier|consol|menlo|cmtt|sftt").search


def mark_colours(fragments: list[Fragment], page: PdfPage) -> None:
    """Headings, links, bullets, code and the colours of a theme stay unmarked."""
    names = {colour: _signal(colour) for colour in {one.look.colour for one in fragments}}
    if not any(names.values()):
        return
    runs = [
        (name, list(run)) for name, run in groupby(fragments, lambda one: names[one.look.colour])
    ]
    characters: Counter[str] = Counter()
    for name, run in runs:
        characters[name] += sum(len(one.text) for one in run)
    usual_size = median(one.look.size for one in fragments)
    _, bottom, _, top = page.get_bbox()
    margin = _MARGIN * (top - bottom)
    for at, (name, run) in enumerate(runs):
        if not name or characters[name] > _THEME_SHARE * characters.total():
            continue
        if not bottom + margin < run[0].box[1] < top - margin:
            continue
        if name != "red" and run == fragments[-1:]:  # a page's number, in the house colour
            continue
        before = runs[at - 1][1][-1] if at else None
        after = runs[at + 1][1][0] if runs[at + 1 : at + 2] else None
        # What opens a line is mostly a heading or an item's number.
        is_plain = name == "red" and not (run[0].look.font.is_bold or _is_label(run[0].text))
        is_amid = _are_level(run[0], before) or (is_plain and _are_level(run[-1], after))
        if is_amid and any(one.text.strip("•·■▪●►|") for one in run):
            for one in run:
                if one.look.size < 1.25 * usual_size and not _is_link_or_code(one, page):
                    one.styles, one.colour = (*one.styles, "coloured"), name


def _signal(colour: Colour | None) -> str:
    name = name_of(colour[0] << 16 | colour[1] << 8 | colour[2]) if colour else None
    return name if name and name in SIGNALS else ""


def _are_level(one: Fragment, other: Fragment | None) -> bool:
    return other is not None and abs(one.base - other.base) < 0.3 * one.look.size


def _is_link_or_code(one: Fragment, page: PdfPage) -> bool:
    left, bottom, right, top = one.box
    is_link = raw.FPDFLink_GetLinkAtPoint(page, (left + right) / 2, (bottom + top) / 2)
    return bool(is_link or _is_of_code(one.look.font.name))
