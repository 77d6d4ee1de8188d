"""The blocks of a text file: the rows of CSV, the records of JSON, and those of Markdown.

Each keeps its own characters, so the text is the same. Who wants only the text skips this.
"""

from __future__ import annotations

import re
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain, groupby, pairwise

from ...data.media_types import names
from ...document.addresses import area
from ...document.model import (
    Block,
    Document,
    Grid,
    Heading,
    Item,
    Lines,
    List,
    Paragraph,
    Table,
    Verbatim,
    plain,
)
from ...document.places import Place
from ...document.tables import field_pattern, fields

_SAMPLE = 100_000
_SEPARATORS = "\t;,|"  # a comma is the likeliest to be in every row by chance, as in 1,5;2,5

_FENCED = (
    r"(?P<fenced> {0,3}(?P<fence>`{3,}+|~{3,}+)(?P<language>[^`\n]*+)\n"
    r"(?P<code>(?s:.*?))(?:^ {0,3}(?P=fence)[`~]*+[ \t]*+$|\Z))"
)
_HEADING = r"(?P<heading> {0,3}(?P<signs>#{1,6})[ \t](?P<title>.*))"
_TABLE_START = r"(?=.*\|).*+\n(?=.*\|)(?=.*-)[ \t|:-]++$"
_TABLE = rf"(?P<table>{_TABLE_START}(?:\n(?!#+ )(?=.*\|).*+)*+)"
_MARKER = r"(?:[-*+]|\d{1,9}[.)])[ \t]"
_GOES_ON = rf"\n(?![ \t]*+$| {{0,3}}(?:#{{1,6}}[ \t]|```|~~~)|{_TABLE_START})"
_SURELY_MARKDOWN = re.compile(rf"(?m)^(?:{_FENCED}|{_HEADING}|{_TABLE})")
_BLOCK = re.compile(
    r"(?m)^(?:(?P<front>\A---\n(?P<settings>(?=\w+:)(?:.*+\n)*?)---$)"
    rf"|{_FENCED}|{_HEADING}|{_TABLE}"
    rf"|(?P<list>[ \t]*+{_MARKER}.*+(?:{_GOES_ON}.*+)*+)"
    r"|(?P<underlined>(?P<words> {0,3}\w.*+)\n(?P<line>={3,}+|-{3,}+)[ \t]*+$)"
    rf"|(?P<paragraph>[ \t]*+.++(?:{_GOES_ON}(?!(?:[-*+]|1[.)]) ).*+)*+))"
)
_ITEM = re.compile(rf"(?m)^([ \t]*+)({_MARKER})")
_BAR = re.compile(r"(?<!\\)\|")

_UP_TO_A_BRACKET = re.compile(
    r'(?:[^"\[\]{}]++|"(?:[^"\\\n]++|\\.)*+"?)*+(?:(?P<opening>[\[{])|[\]}](?P<comma>,[ \n]?)?|\Z)'
)
_DEEPEST_RECORD = 8
_LONG_RECORD = 20_000
_MOST_RECORDS = 50_000


def structured(document: Document, mime_type: str | None) -> Document:
    """With blocks in place of each whole text. Other types than those of text stay as they are."""
    if not (blocks_of := _finder(mime_type)):
        return document

    def found(blocks: Iterable[Block]) -> Iterator[Block]:
        for is_text, run in groupby(blocks, _is_whole_text):
            if not is_text:
                yield from run
            elif text := "\n\n".join(b.text for b in run if isinstance(b, Verbatim) and b.text):
                yield from blocks_of(text)

    sections = (replace(one, blocks=tuple(found(one.blocks))) for one in document.sections)
    return replace(document, sections=tuple(sections))


def has_records(mime_type: str | None) -> bool:
    """Rows or JSON, which cannot be read without their start."""
    return _finder(mime_type) in (_grid, _records)


def is_one_block(start: str, mime_type: str | None) -> bool:
    """Whether `structured` has nothing to find in a text that starts so."""
    finder = _finder(mime_type)
    return not finder or (finder is _plain_text and not _is_markdown(start))


def _finder(mime_type: str | None) -> Callable[[str], Iterable[Block]] | None:
    is_json = (mime_type or "").endswith("+json") and mime_type != names.DOCUMENT
    return _FINDERS.get(mime_type or "", _records if is_json else None)


def _is_whole_text(block: Block) -> bool:
    return isinstance(block, Verbatim) and block.language is None and block.spelling is None


def _grid(text: str) -> Iterator[Block]:
    separator = _separator(text)
    field = field_pattern(separator)
    row = re.compile(rf'(?!\Z)([^"\n]*+(?!")|{field}(?:{re.escape(separator)}{field})*+)\n?')
    lengths, width = array("i"), 1
    for found in row.finditer(text):
        lengths.append(len(line := found[1]))
        if line.count(separator) >= width:
            width = max(width, len(fields(line, separator)))
    lines = Lines(array("i", range(len(lengths))), lengths, text)
    place = Place(cells=area(0, len(lengths) - 1, 0, width - 1))
    yield Grid((lines,), separator=separator, spelling=text, place=place)


def _separator(text: str) -> str:
    """The one that most lines have equally often."""
    lines = "".join(text[:_SAMPLE].split('"')[::2]).split("\n")[:50]

    def evenness(separator: str) -> int:
        counts = [line.count(separator) for line in lines]
        return max((counts.count(count) for count in counts if count), default=0)

    best = max(_SEPARATORS, key=evenness)
    return best if evenness(best) * 2 >= sum(map(bool, lines)) else ","


def _plain_text(text: str) -> Iterable[Block]:
    return _markdown(text) if _is_markdown(text) else [Verbatim(text)]


def _is_markdown(text: str) -> bool:
    return bool(_SURELY_MARKDOWN.search(text, 0, _SAMPLE))


def _markdown(text: str) -> Iterator[Block]:
    found = list(_BLOCK.finditer(text))
    if not found:
        yield Verbatim(text)
        return
    edges = pairwise([0, *(one.start() for one in found[1:]), len(text)])
    for one, (start, end) in zip(found, edges, strict=True):
        yield _markdown_block(one, text[start:end])


def _markdown_block(found: re.Match[str], spelling: str) -> Block:
    match found.lastgroup:
        case "front":
            return Verbatim(found["settings"], "yaml", spelling=spelling)
        case "fenced":
            return Verbatim(found["code"], found["language"].strip(), spelling=spelling)
        case "heading":
            title = found["title"].strip()
            bare = title.rstrip("#")
            title = bare.rstrip() if bare.endswith(" ") else title
            return Heading(len(found["signs"]), title, spelling=spelling)
        case "underlined":
            return Heading(1 + ("-" in found["line"]), found["words"].strip(), spelling=spelling)
        case "table":
            header, _, *rows = found[0].split("\n")
            return Table(tuple(map(_table_row, [header, *rows])), spelling=spelling)
        case "list":
            return List(tuple(_items(found[0])), spelling=spelling)
    return Paragraph(found[0], spelling=spelling)


def _table_row(row: str) -> tuple[str, ...]:
    cells = _BAR.split(row.strip().removeprefix("|"))
    return tuple(cell.strip().replace("\\|", "|") for cell in (cells if cells[-1] else cells[:-1]))


def _items(text: str) -> Iterator[Item]:
    pieces = _ITEM.split(text)
    outer: list[int] = []
    for indent, marker, words in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        column = len(indent.expandtabs(4))
        outer = [one for one in outer if one < column]
        yield Item(plain(words.strip()), marker[:-1] if marker[0].isdigit() else None, len(outer))
        outer.append(column)


def _records(text: str) -> Iterator[Block]:
    """It is cut between the outermost records, and between inner ones where those are long."""
    ends: list[list[int]] = [[] for _ in range(_DEEPEST_RECORD + 1)]
    depth = 0
    for found in _UP_TO_A_BRACKET.finditer(text):
        depth += 1 if found["opening"] else -1
        if found["comma"] and 0 <= depth <= _DEEPEST_RECORD:
            ends[depth].append(found.end())
    cuts = [0, len(text)]
    for at_depth in filter(None, ends):
        inner = (
            at_depth[bisect_right(at_depth, start) : bisect_left(at_depth, end)]
            for start, end in pairwise(cuts)
            if end - start > _LONG_RECORD or len(cuts) == 2
        )
        cuts = sorted(chain(cuts, *inner))
    start, shortest = 0, len(text) // _MOST_RECORDS
    for end in cuts[1:]:
        # The writer may take a line end alone for the gap between two blocks.
        if end == len(text) or min(end - start - shortest, len(text) - end - 1) > 0:
            yield Verbatim(record := text[start:end], spelling=record)
            start = end


_FINDERS: dict[str, Callable[[str], Iterable[Block]]] = {
    names.CSV: _grid,
    names.TSV: _grid,
    names.JSON: _records,
    names.MARKDOWN: _markdown,
    names.NOTEBOOK: _markdown,
    names.TEXT: _plain_text,
}
