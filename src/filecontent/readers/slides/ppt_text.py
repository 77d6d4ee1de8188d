"""A text of a PPT file: its characters are in one record, and their looks in those after it."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

from ...document.colours import name_of
from ...document.model import Link, Styled, Text
from ..office.slide_text import Line, Numbering
from ..runs import coloured, in_font
from .ppt_file import ABSENT, Record

TEXT_HEADER, LINK = 3999, 4082
_CHARACTERS, _LOOKS, _BYTES, _LINK_RANGE = 4000, 4001, 4008, 4063
_FIELDS = {4056, 4087, 4088, 4089, 4090, 4117}  # each stands for a "*": a number, a date, a footer

# The values that follow a mask, in their order: the bits that announce each, and its size.
_Layout = tuple[tuple[int, int], ...]
_BULLET_FLAGS, _BULLET, _BULLET_FONT, _TABS = 0xF, 0x80, 0x10, 0x100000
_PARAGRAPH: _Layout = (
    *((bits, 2) for bits in (_BULLET_FLAGS, _BULLET, _BULLET_FONT, 0x40)),
    (0x20, 4),
    *((bits, 2) for bits in (0x800, 0x1000, 0x2000, 0x4000, 0x100, 0x400, 0x8000)),
    *((bits, 2) for bits in (_TABS, 0x10000, 0xE0000, 0x200000)),
)
_STYLE, _FONT, _SYMBOL_FONT, _POSITION = 0xFFFF, 0x10000, 0x800000, 0x80000
_COLOUR, _IS_OWN_COLOUR = 0x40000, 0xFE  # any other last byte is a place in the slide's scheme
_CHARACTER: _Layout = (
    *((bits, 2) for bits in (_STYLE, _FONT, 0x200000, 0x400000, _SYMBOL_FONT, 0x20000)),
    (_COLOUR, 4),
    (_POSITION, 2),
)
_IS_NUMBERED, _SCHEME = 0x2000000, 0x1000000
_LATER_PARAGRAPH: _Layout = ((0x800000, 2), (_IS_NUMBERED, 2), (_SCHEME, 4))
_LATER_CHARACTER: _Layout = ((0x100000, 4),)
_LANGUAGE: _Layout = ((1, 2), (2, 2), (4, 2), (0x40, 2), (0x20, 4))
_SCHEMES = (
    *("alphaLc", "alphaUc", "ParenR", "", "romanLcParenBoth", "romanLcParenR", "romanLc"),
    *("romanUc", "alphaLcParenBoth", "alphaLcParenR", "alphaUcParenBoth", "alphaUcParenR"),
    *("ParenBoth", "Plain", "romanUcParenBoth", "romanUcParenR"),
)
_BREAK = re.compile(b"\r\0")
_END_OF = attrgetter("end")
_MOVED = re.compile("[\uf020-\uf0ff]+")


class _Run(NamedTuple):
    end: int
    depth: int
    looks: dict[int, int]


class Texts(NamedTuple):
    """What the texts of a file refer to by number."""

    fonts: dict[int, str]
    links: dict[int, str]

    def target(self, link: Record) -> str | None:
        return self.links.get(link.child(4083).number(4))

    def lines(self, records: list[Record], numbering: Record = ABSENT) -> Iterator[Line]:
        by_kind = {record.kind: record for record in records}
        # Places are counted in units of UTF-16.
        units = bytes(by_kind.get(_CHARACTERS, ABSENT).data)
        units = units or str(by_kind.get(_BYTES, ABSENT).data, "latin-1").encode("utf-16-le")
        size = len(units) // 2
        paragraphs, characters = _runs(by_kind.get(_LOOKS, ABSENT), size)
        fields = {record.number() for record in records if record.kind in _FIELDS}
        links = [
            (range(span.number(), span.number(4)), target)
            for link, span in pairwise(records)
            if (link.kind, span.kind) == (LINK, _LINK_RANGE) and (target := self.target(link))
        ]
        breaks = {at.end() // 2 for at in _BREAK.finditer(units) if at.end() % 2 == 0}
        cuts = {0, size, *breaks, *fields, *(at + 1 for at in fields)}
        cuts.update(run.end for run in characters)
        cuts.update(edge for span, _ in links for edge in (span.start, span.stop))
        numberings = dict(enumerate(_numberings(numbering))) if numbering else {}
        pieces: list[Text] = []
        first, has_words = 0, False
        for start, end in pairwise(sorted(cut for cut in cuts if cut <= size)):
            if start not in fields:
                words = units[2 * start : 2 * end].decode("utf-16-le", "replace")
                words = words.removesuffix("\r").replace("\v", "\n")
                has_words = has_words or bool(words.strip())
                text = self._styled(words, _run_at(characters, start).looks)
                targets = [url for span, url in links if start in span]
                pieces.append(Link(text, targets[0]) if targets else text)
            if end in breaks or end == size:
                if has_words:
                    _, depth, looks = _run_at(paragraphs, first)
                    index = _run_at(characters, first).looks.get(_STYLE, 0) >> 10 & 0xF
                    yield Line(tuple(pieces), depth, self._marker(looks, numberings.get(index)))
                pieces, first, has_words = [], end, False

    def _styled(self, words: str, looks: dict[int, int]) -> Text:
        words = in_font(words, self.fonts.get(looks.get(_FONT, -1), ""))
        if not words.isascii():
            font = self.fonts.get(looks.get(_SYMBOL_FONT, -1), "Symbol")
            words = _MOVED.sub(lambda moved: in_font(moved[0], font), words)
        if position := looks.get(_POSITION):
            return Styled("raised" if position < 0x8000 else "lowered", words)
        *rgb, source = looks.get(_COLOUR, 0).to_bytes(4, "little")
        return coloured(words, name_of(bytes(rgb).hex())) if source == _IS_OWN_COLOUR else words

    def _marker(self, looks: dict[int, int], numbering: Numbering | None) -> Numbering | str:
        if not looks.get(_BULLET_FLAGS, 1) & 1:
            return ""
        font = self.fonts.get(looks.get(_BULLET_FONT, -1), "")
        return numbering or in_font(chr(looks.get(_BULLET, 0x20)), font)


def _run_at(runs: list[_Run], at: int) -> _Run:
    index = bisect_right(runs, at, key=_END_OF)
    return runs[index] if index < len(runs) else _Run(at, 0, {})


def _runs(record: Record, size: int) -> tuple[list[_Run], list[_Run]]:
    """Those of paragraphs, then those of characters. Each kind covers the text and a last break."""
    found: tuple[list[_Run], list[_Run]] = [], []
    at = 0
    for runs, layout, depth_size in zip(found, (_PARAGRAPH, _CHARACTER), (2, 0), strict=True):
        end = 0
        while end <= size and at < len(record.data):
            end += record.number(at)
            depth = min(record.number(at + 4, depth_size), 8)
            looks, at = _masked(record, at + 4 + depth_size, layout)
            runs.append(_Run(end, depth, looks))
    return found


def _masked(record: Record, at: int, layout: _Layout) -> tuple[dict[int, int], int]:
    """The values after the mask at `at`, and where they end."""
    mask, values = record.number(at), {}
    at += 4
    for bits, size in layout:
        if mask & bits:
            values[bits] = record.number(at, size)
            at += size + (4 * values[bits] if layout is _PARAGRAPH and bits == _TABS else 0)
    return values, at


def _numberings(record: Record) -> Iterator[Numbering | None]:
    at = 0
    while at < len(record.data):
        looks, at = _masked(record, at, _LATER_PARAGRAPH)
        _, at = _masked(record, at, _LATER_CHARACTER)
        _, at = _masked(record, at, _LANGUAGE)
        start, scheme = divmod(looks.get(_SCHEME, 0x10003), 1 << 16)
        name = _SCHEMES[scheme] if scheme < len(_SCHEMES) else ""
        yield Numbering(name, start) if looks.get(_IS_NUMBERED) else None
