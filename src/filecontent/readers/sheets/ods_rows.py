"""The rows of an OpenDocument spreadsheet, as they are unpacked.

Most hold only bare values, in LibreOffice's spelling. A pattern reads those several times faster
than the parser, which gets all the rest.
"""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Container, Iterable, Iterator
from typing import cast
from xml.etree.ElementTree import Element, XMLPullParser

from ..budget import SLICE, check_markup

BareCell = tuple[str | None, str | None, str | None, str | None, str | None, str | None, str]
"""Its style; if it is empty, its repeats; its type, currency, number, date and text."""

_STEP = SLICE // 8
_IN_UTF_8 = re.compile(rb"""<\?xml[^>]*encoding=["']utf-8""", re.IGNORECASE)
_OTHER_MEANING = re.compile(
    rb"""xmlns:(table|office|text)\s*+=\s*+"""
    rb"""(?!["']urn:oasis:names:tc:opendocument:xmlns:\1:1\.0["'])"""
)
_OVERLAP = 256  # for what the end of a slice cuts in two
_ROW_START = re.compile(rb'\s*<table:table-row(?: table:style-name="[^"]*")?>')
_ROW_END = b"</table:table-row>"
_STAND_IN = b'<table:table-row is-bare=""/>'
_CELL = re.compile(
    r'<table:table-cell(?: table:style-name="(\w++)"|)'
    r'(?:(?: table:number-columns-repeated="([0-9]++)"|)/>'
    r'|(?: table:formula="[^"]*+"|) office:value-type="(\w++)"(?: office:currency="(\w++)"|)'
    r'(?: office:value="([-+.0-9E]++)"| office:date-value="([-:.0-9T]++)"|)'
    r'(?: calcext:value-type="[^"]*+"|)><text:p>(?!#|Err:)([^<]++)</text:p></table:table-cell>)'
)


def finished(slices: Iterable[bytes], tags: Container[str]) -> Iterator[Element | list[BareCell]]:
    """Each bare row, and each other element with one of the tags, once it has ended."""
    parser: XMLPullParser[Element] = XMLPullParser(["end"])
    bare: deque[list[BareCell]] = deque()
    held = 0
    for piece in _without_bare_rows(slices, bare):
        for at in range(0, len(piece), _STEP):
            parser.feed(piece[at : at + _STEP])
            for _, element in cast(Iterator[tuple[str, Element]], parser.read_events()):
                held += 1
                if element.tag in tags:
                    held = 0
                    yield element if element.get("is-bare") is None else bare.popleft()
                    element.clear()
        check_markup(held)
    parser.close()


def _without_bare_rows(slices: Iterable[bytes], bare: deque[list[BareCell]]) -> Iterator[bytes]:
    """Those are added to `bare`, and an empty row keeps the place of each."""
    is_scannable, seen = True, b""
    for piece in slices:
        if not seen and not _IN_UTF_8.match(piece):
            is_scannable = False
        seen = seen[-_OVERLAP:] + piece if seen else piece[1:]  # the declaration is harmless
        is_scannable = is_scannable and not _may_mislead(seen)
        if not is_scannable:
            yield piece
            continue
        *rows, rest = piece.split(_ROW_END)
        kept = []
        for row in rows:
            if cells := _bare_cells(row):
                bare.append(cells)
            kept.append(_STAND_IN if cells else row + _ROW_END)
        yield b"".join([*kept, rest])


def _may_mislead(xml: bytes) -> bool:
    """What follows may lie in a comment or an instruction, or its prefixes mean something else."""
    is_quoted = any(sign in xml and b"<" + sign in xml for sign in (b"!", b"?"))
    return is_quoted or (b"xmlns:" in xml and bool(_OTHER_MEANING.search(xml)))


def _bare_cells(row: bytes) -> list[BareCell] | None:
    """None if the row needs the parser, as coded characters and returns do."""
    if not (start := _ROW_START.match(row)) or b"&#" in row or b"\r" in row:
        return None
    found, step = _CELL.split(row[start.end() :].decode()), _CELL.groups + 1
    if any(found[::step]):  # something lies between the bare cells
        return None
    del found[::step]
    groups = iter(found)
    return list(zip(*[groups] * _CELL.groups, strict=True))  # as many at a time as a cell has
