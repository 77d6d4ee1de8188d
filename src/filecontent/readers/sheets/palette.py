"""Excel's colours, which a file states outright, by their number in a palette, or by its theme."""

from __future__ import annotations

import re
from collections.abc import Sequence
from colorsys import hls_to_rgb, rgb_to_hls
from struct import unpack_from
from typing import NamedTuple

from lxml.etree import Element

from ..office.package import Member

Rgb = tuple[int, int, int]

_USUAL = (
    "000000 FFFFFF FF0000 00FF00 0000FF FFFF00 FF00FF 00FFFF "
    * 2
    + "800000 008000 000080 808000 800080 008080 C0C0C0 808080 9999FF 993366 FFFFCC CCFFFF "
    "660066 FF8080 0066CC CCCCFF 000080 FF00FF FFFF00 00FFFF 800080 800000 008080 0000FF "
    "00CCFF CCFFFF CCFFCC FFFF99 99CCFF FF99CC CC99FF FFCC99 3366FF 33CCCC 99CC00 FFCC00 "
    "FF9900 FF6600 666699 969696 003366 339966 003300 333300 993300 993366 333399 333333"
).split()
# In the order in which cells count them. The colours of links, which follow, tell nothing.
_IN_A_THEME = "lt1", "dk1", "lt2", "dk2", *(f"accent{n}" for n in range(1, 7))
_HEX = re.compile("[0-9A-Fa-f]{6}$")
_INDEXED, _THEMED = 1, 3


def rgb_of(code: str) -> Rgb | None:
    """From the six digits that end it."""
    if not (found := _HEX.search(code)):
        return None
    red, green, blue = bytes.fromhex(found[0])
    return red, green, blue


class Palette(NamedTuple):
    numbered: Sequence[str] = _USUAL
    theme: Sequence[str] = ()

    @classmethod
    def of_workbook(cls, workbook: Member, numbered: Sequence[str] = ()) -> Palette:
        theme = [workbook.package.theme_colours.get(name, "") for name in _IN_A_THEME]
        return cls(numbered or _USUAL, theme)

    @classmethod
    def of_xls(cls, record: bytes) -> Palette:
        own = [record[at : at + 3].hex() for at in range(2, len(record), 4)]
        return cls([*_USUAL[:8], *own, *_USUAL[8 + len(own) :]])

    def at(self, index: int) -> Rgb | None:
        return _nth(self.numbered, index)

    def of_element(self, colour: Element | dict[str, str] | None) -> Rgb | None:
        if colour is None:
            return None
        if (index := colour.get("theme", "")).isdecimal():
            rgb = _nth(self.theme, int(index))
        elif (index := colour.get("indexed", "")).isdecimal():
            rgb = self.at(int(index))
        else:
            rgb = rgb_of(colour.get("rgb", ""))
        return _tinted(rgb, float(colour.get("tint") or 0))

    def of_record(self, record: bytes, at: int) -> Rgb | None:
        """As XLSB has it."""
        flags, index, tint, red, green, blue = unpack_from(
            "<BBh3B", record.ljust(at + 8, b"\0"), at
        )
        known = {0: None, _INDEXED: self.at(index), _THEMED: _nth(self.theme, index)}
        return _tinted(known.get(flags >> 1, (red, green, blue)), tint / 32_767)


def _nth(codes: Sequence[str], index: int) -> Rgb | None:
    return rgb_of(codes[index]) if index < len(codes) else None


def _tinted(rgb: Rgb | None, tint: float) -> Rgb | None:
    if not rgb or not 0 < abs(tint) <= 1:
        return rgb
    hue, light, saturation = rgb_to_hls(*(part / 255 for part in rgb))
    light += tint * (light if tint < 0 else 1 - light)
    red, green, blue = (round(part * 255) for part in hls_to_rgb(hue, light, saturation))
    return red, green, blue
