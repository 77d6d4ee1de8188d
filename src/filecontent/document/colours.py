"""Colours in plain words, and which of a table's colours set cells apart from their neighbours."""

from __future__ import annotations

import re
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from colorsys import rgb_to_hls
from functools import lru_cache

Position = tuple[int, int]
"""A cell's row and column."""

SIGNALS = frozenset({"red", "orange", "yellow", "green"})
"""Writers mostly choose these to say something, and themes seldom do."""

_HEX = re.compile(r"#?(?:[0-9a-fA-F]{2})?([0-9a-fA-F]{6})")
_HUE_ENDS = (15, 43, 70, 170, 255, 305, 342)
_HUES = ("red", "orange", "yellow", "green", "blue", "purple", "pink", "red")


@lru_cache(maxsize=1024)
def name_of(rgb: int | str) -> str | None:
    """Of text or its highlighting, from 0xRRGGBB or "#RRGGBB". White, black and greys have none."""
    hue, lightness, chroma = _measures(rgb)
    return None if chroma < (0.09 if lightness > 0.8 else 0.2) else _HUES[bisect(_HUE_ENDS, hue)]


@lru_cache(maxsize=1024)
def name_of_fill(rgb: int | str) -> str | None:
    """Only white has none. A legend may give two shades of one colour different meanings."""
    hue, lightness, chroma = _measures(rgb)
    if chroma < (0.05 if lightness > 0.8 else 0.12):
        return None if lightness > 0.96 else "grey" if lightness > 0.15 else "black"
    shade = "light " if lightness > 0.75 else "dark " if lightness < 0.27 else ""
    return shade + _HUES[bisect(_HUE_ENDS, hue)]


def name_of_signal(rgb: int | str) -> str | None:
    """For a named style or a paragraph's background, whose other colours belong to a theme."""
    return name if (name := name_of(rgb)) in SIGNALS else None


def _measures(rgb: int | str) -> tuple[float, float, float]:
    """Hue in degrees, lightness and chroma. What is no colour, such as "auto", counts as white."""
    if isinstance(rgb, str):
        rgb = int(found[1], 16) if (found := _HEX.fullmatch(rgb)) else 0xFFFFFF
    parts = [(rgb >> shift & 0xFF) / 255 for shift in (16, 8, 0)]
    hue, lightness, _ = rgb_to_hls(*parts)
    amber = 4 * (lightness < 0.55 and 40 < hue * 360 < 47)  # pale, it looks yellow
    return hue * 360 - amber, lightness, max(parts) - min(parts)


def telling_cells(
    colours: Mapping[Position, str], written: Collection[Position]
) -> dict[Position, str]:
    """Without the colours of headers, stripes, subheadings, totals and columns of labels.

    `colours` are a table's fills, or else its text colours. `written` are its cells with text.
    """
    texts: dict[int, list[str]] = defaultdict(list)  # by row, the colours of its written cells
    for row, column in sorted(written):
        texts[row].append(colours.get((row, column), ""))
    headers = _headers(texts)
    body = {row: found for row, found in texts.items() if row not in headers}
    bands = _bands(body, {colour for row in headers for colour in texts[row]})
    in_blank_rows = {(row, colour) for (row, _), colour in colours.items() if row not in texts}
    counts = Counter(row for row, _ in in_blank_rows)
    bands |= {row: colour for row, colour in in_blank_rows if counts[row] == 1}  # a bar
    kept = {
        at: colour
        for at, colour in colours.items()
        if not (at[0] in headers and colour in texts[at[0]]) and bands.get(at[0]) != colour
    }
    columns = _plain_columns(colours, written, {row for row in body if body[row][1:]} or body)
    kept = {
        at: colour
        for at, colour in kept.items()
        if columns.get(at[1]) != colour and not (colour in ("grey", "black") and at in written)
    }
    # A legend looks like a header or a subheading, but it shows each colour in use once.
    used = set(kept.values())
    legends = {row for row, found in texts.items() if len(set(found)) == len(found)}
    return kept | {
        at: colour
        for at, colour in colours.items()
        if at[0] in legends and (colour in used or (len(texts) == 1 and texts[at[0]][1:]))
    }


def _headers(texts: Mapping[int, list[str]]) -> set[int]:
    """The rows that are coloured throughout at the top, or after an empty row."""
    headers: set[int] = set()
    above: list[str] = []
    is_top = True
    for row, found in texts.items():
        if row - 1 not in texts:
            is_top, above = True, []
        goes_on = not above or (found[1:] and set(found) <= set(above) and row - 3 not in headers)
        if is_top and all(found) and goes_on:
            headers.add(row)
            above = found if found[1:] else above
        elif found[1:]:
            is_top = False
    return headers


def _bands(body: Mapping[int, list[str]], of_headers: set[str]) -> dict[int, str]:
    """By row, the colour that it has as a stripe, a subheading, a total or the table's ground."""
    grounds = {row: Counter(found).most_common(1)[0][0] for row, found in body.items()}
    rows: dict[str, list[int]] = defaultdict(list)
    for row, colour in grounds.items():
        if colour and body[row][0] == colour:
            rows[colour].append(row)
    hues, last = {colour.rpartition(" ")[2] for colour in of_headers}, max(body, default=0)
    bands = {}
    for colour, some in rows.items():
        hue = colour.rpartition(" ")[2]
        alternate = sum(row + 2 in body and grounds[row + 2] == colour for row in some)
        is_regular = alternate >= max(len(body) * 0.4 - 1, 1 + (hue in SIGNALS))
        is_theme = hue == "grey" or (hue in hues and hue not in SIGNALS) or colour in of_headers
        for row in some:
            is_total = row == last and hue not in SIGNALS
            if is_regular or is_theme or is_total or len(body[row]) == 1:
                bands[row] = colour
    return bands


def _plain_columns(
    colours: Mapping[Position, str], written: Collection[Position], rows: Collection[int]
) -> dict[int, str]:
    """By column, the colour that it has in each of these rows, if its cells are labels or many."""
    counts = Counter((at[1], colour) for at, colour in colours.items() if at[0] in rows)
    return {
        column: colour
        for (column, colour), count in counts.items()
        if count == len(rows) > 1 and (count > 5 or all((row, column) in written for row in rows))
    }
