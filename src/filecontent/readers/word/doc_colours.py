"""The colours of a Word 97-2003 file's text and cells, by [MS-DOC]."""

from __future__ import annotations

from ...document.colours import name_of, name_of_fill, name_of_signal

INK, OLD_INK, HIGHLIGHT, SHADING, PARAGRAPH_SHADING = 0x6870, 0x2A42, 0x2A0C, 0xCA71, 0xC64D
OF_TEXT = frozenset({INK, OLD_INK, HIGHLIGHT, SHADING, PARAGRAPH_SHADING})
_OLD_FILLS = 0xD609
_FIRST_CELLS = {0xD612: 0, 0xD616: 22, 0xD60C: 44}
"""A row's fills take up to three settings."""
OF_CELLS = frozenset({_OLD_FILLS, *_FIRST_CELLS})
_WHITE = 0xFFFFFF
_PALETTE = dict(enumerate((0, 0x0000FF, 0x00FFFF, 0x00FF00, 0xFF00FF, 0xFF0000, 0xFFFF00), start=1))
_PALETTE |= dict(enumerate((0x000080, 0x008080, 0x008000, 0x800080, 0x800000, 0x808000), start=9))
_PALETTE |= {15: 0x808080, 16: 0xC0C0C0}
_SOLID, _NO_PATTERN = 1, 0xFFFF


def text_colours(looks: dict[int, int], own: dict[int, int]) -> tuple[str | None, str | None]:
    """Its colour and its highlighting. `own` are those of its `looks` that no style gave it."""
    source = looks if own.keys().isdisjoint((INK, OLD_INK)) else own
    ink = _rgb(source[INK]) if INK in source else _PALETTE.get(source.get(OLD_INK, 0), 0)
    highlight = (
        name_of(_PALETTE.get(looks.get(HIGHLIGHT, 0), _WHITE))
        or (name_of if SHADING in own else name_of_signal)(_background(looks.get(SHADING, 0)))
        or name_of_signal(_background(looks.get(PARAGRAPH_SHADING, 0)))
    )
    return (name_of if source is own else name_of_signal)(ink), highlight


def cell_fills(row: dict[int, int]) -> dict[int, str]:
    """By the cell's place in its row."""
    fills = {
        at: _PALETTE.get((shade if shade >> 10 == _SOLID else shade >> 5) & 0x1F, _WHITE)
        for at, shade in enumerate(_items(row.get(_OLD_FILLS, 0), 16))
    }
    for code, first in _FIRST_CELLS.items():
        fills.update(enumerate(map(_background, _items(row.get(code, 0), 80)), first))
    return {at: name for at, rgb in fills.items() if (name := name_of_fill(rgb))}


def _items(coded: int, bits: int) -> list[int]:
    return [coded >> at & (1 << bits) - 1 for at in range(0, coded.bit_length(), bits)]


def _background(shading: int) -> int:
    """It has the colour of its pattern, the colour behind that, and the pattern."""
    if not shading or (pattern := shading >> 64) == _NO_PATTERN:
        return _WHITE
    return _rgb((shading if pattern == _SOLID else shading >> 32) & 0xFFFFFFFF)


def _rgb(stored: int) -> int:
    """Red comes first, and a fourth byte says that the colour is automatic."""
    return _WHITE if stored >> 24 else int.from_bytes(stored.to_bytes(3, "little"))
