"""What fonts and number formats add to what a cell stores."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from struct import unpack_from
from typing import NamedTuple

from ...document.colours import name_of_signal
from ...document.inline import line
from ...document.model import Style
from ..runs import coloured, in_font, is_symbol_font, styled
from .number_formats import BUILT_IN, all_spelled, number_format, text_format
from .palette import Rgb
from .values import Format, number, quoted, unquoted

_SCRIPTS: dict[int, tuple[Style, ...]] = {1: ("raised",), 2: ("lowered",)}
_IS_STRUCK = 0x08


class Font(NamedTuple):
    """Only what changes the meaning of a text, so most fonts equal `PLAIN`."""

    styles: tuple[Style, ...] = ()
    symbols: str = ""
    colour: str = ""
    """Only of a run. That of a whole cell is listed under the grid."""

    @classmethod
    def of(cls, name: str, script: int, is_struck: bool) -> Font:
        """`script` is 1 for raised and 2 for lowered."""
        struck: tuple[Style, ...] = ("struck",) if is_struck else ()
        return cls(_SCRIPTS.get(script, ()) + struck, name if is_symbol_font(name) else "")

    @classmethod
    def of_record(cls, name: str, record: bytes, is_xls: bool = False) -> Font:
        """XLS and XLSB begin theirs alike, but for a colour in XLS."""
        flags, script = unpack_from("<H4xH" if is_xls else "<H2xH", record, 2)
        return cls.of(name, script, bool(flags & _IS_STRUCK))

    def in_colour(self, rgb: Rgb | None) -> Font:
        """Other colours than the signals are mostly those of links and titles."""
        return self._replace(colour=(rgb and name_of_signal(bytes(rgb).hex())) or "")


PLAIN = Font()
Run = tuple[str, Font | None]
"""One without a font has that of its cell."""


def spelled_runs(runs: Sequence[Run], font: Font = PLAIN) -> str:
    fonts = [own or font for _, own in runs]
    if all(one == PLAIN for one in fonts):
        return "".join(text for text, _ in runs)
    return line(
        tuple(
            coloured(styled(in_font(text, one.symbols), one.styles), one.colour)
            for (text, _), one in zip(runs, fonts, strict=True)
        )
    )


def cut_into_runs(text: str, starts: Iterable[tuple[int, ...]], fonts: Sequence[Font]) -> list[Run]:
    """`starts` pair a place, in units of UTF-16, with the number of the font from there on."""
    wide = text.encode("utf-16-le")
    runs: list[Run] = []
    at, font = 0, None
    for start, index in [*sorted(starts), (len(wide), 0)]:
        runs.append((wide[2 * at : 2 * start].decode("utf-16-le", "replace"), font))
        at, font = start, fonts[index] if index < len(fonts) else PLAIN
    return [run for run in runs if run[0]]


@dataclass(frozen=True)
class CellStyle:
    """Its methods give fields of CSV."""

    number_format: Format = number
    text_format: Callable[[str], str] | None = None
    font: Font = PLAIN

    @classmethod
    def of(cls, code: str, font: Font, is_1904: bool = False) -> CellStyle:
        return cls(number_format(code, is_1904), text_format(code), font)

    @cached_property
    def marks_text(self) -> bool:
        return self.font != PLAIN or self.text_format is not None

    @cached_property
    def number(self) -> Format:
        if not self.font.styles:
            return self.number_format
        return lambda value: self.marked(self.number_format(value))

    def numbers(self, values: list[float]) -> list[str]:
        fields = all_spelled(self.number_format, values)
        return list(map(self.marked, fields)) if self.font.styles else fields

    def marked(self, field: str) -> str:
        """A value that is not text, and so is not read as symbols."""
        if not self.font.styles:
            return field
        return quoted(line(styled(unquoted(field), self.font.styles)))

    def bare_text(self, text: str) -> str:
        return self.text([(text, None)]) if self.marks_text else quoted(text)

    def text(self, runs: Sequence[Run]) -> str:
        if len({own.colour if own else "" for words, own in runs if words.strip()}) == 1:
            runs = [(words, own and own.in_colour(None)) for words, own in runs]  # the cell's own
        text = spelled_runs(runs, self.font)
        return quoted(self.text_format(text) if self.text_format and text else text)


USUAL = CellStyle()


def cell_styles(
    styles: Iterable[tuple[int, ...]],
    codes: Mapping[int, str],
    fonts: Sequence[Font],
    is_1904: bool,
) -> dict[int, CellStyle]:
    """`styles` pair the id of a number format with the number of a font."""
    known = {**BUILT_IN, **codes}
    fonts = [font.in_colour(None) for font in fonts]
    style = cache(CellStyle.of)  # most differ only in what means nothing here
    return {
        at: style(known.get(key, ""), fonts[font] if font < len(fonts) else PLAIN, is_1904)
        for at, (key, font) in enumerate(styles)
    }


class SharedStrings:
    def __init__(self) -> None:
        self.fields: list[str] = []
        """As a cell of the usual style shows each."""
        self._runs: dict[int, Sequence[Run]] = {}

    def add_bare(self, text: str) -> None:
        self.fields.append(quoted(text))

    def add(self, runs: Sequence[Run]) -> None:
        self._runs[len(self.fields)] = runs
        self.fields.append(USUAL.text(runs))

    def field(self, index: int, style: CellStyle) -> str:
        if not style.marks_text:
            return self.fields[index]
        return style.text(self._runs.get(index) or [(unquoted(self.fields[index]), None)])
