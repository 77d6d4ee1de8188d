"""The outline of a text that comes without one: Markdown, CSV, JSON, or a part of a file."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..document.outline import Mark, Rows

_MARKDOWN = re.compile(
    r"(?m)^(?P<code> {0,3}(?P<fence>`{3,}+|~{3,}+)[^`\n]*\n(?s:.*?)(?:^ {0,3}(?P=fence)[`~]*+|\Z))"
    r"|^(?P<sheet>## Sheet: (?P<name>.+))(?=\n.)"
    r'|^(?P<member><file(?:-[0-9a-f]{16})? name=".*">)$'
    r"|^(?P<heading>#{1,6} .*)"
    r"|^(?P<table>(?=.*\|).*+\n(?=.*\|)(?=.*-)[ |:-]++(?:\n(?=.*\|).*+)++)"
)
_SHEET_PREFACE = re.compile(r"\n(?:(?:Hidden columns|Merged cells): .*\n)*")
_AFTER_ROWS = re.compile(
    r"(?<!\n)\n++(?:## Sheet: |</?file\b|\0|\[(?!row \d|hidden row)[^\n,]*[(:\]])"
)
_ROW_NOTE = re.compile(r"\[row (\d{1,9})\]\n")
_UP_TO_A_BRACKET = re.compile(
    r'(?:[^"\[\]{}]++|"(?:[^"\\\n]++|\\.)*+"?)*+(?:(?P<opening>[\[{])|[\]}](?P<comma>,[ \n]?)?|\Z)'
)
_DEEPEST_RECORD = 8
_SEPARATORS = ",;\t|"
_SAMPLE = 20_000


def of_markdown(text: str, start: int, end: int) -> Iterator[Mark]:
    for found in _MARKDOWN.finditer(text, start, end):
        kind, length = str(found.lastgroup), found.end() - found.start()
        if kind == "member":
            yield Mark("section", found.start())
            continue
        yield Mark(kind, found.start(), length, found["name"] or "")
        if kind == "sheet":
            yield from _of_sheet(text, found.end(), end)


def _of_sheet(text: str, start: int, end: int) -> Iterator[Mark]:
    """The rows under a sheet's heading, with the numbers that the writer's notes give them."""
    after, preface = _AFTER_ROWS.search(text, start, end), _SHEET_PREFACE.match(text, start, end)
    end = after.start() if after else end
    if not preface or (start := preface.end()) >= end:
        return
    starts, numbers, number = [0], [], 1
    for line in _row_pattern(",").finditer(text, start, end):
        if note := _ROW_NOTE.fullmatch(line[0]):
            number = int(note[1])
            continue
        if line[0].strip("\n"):
            starts.append(line.end() - start)
            numbers.append(number)
        number += 1
    yield Mark("grid", start, end - start, rows=Rows(starts[:-1], numbers))


def record_ends(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """In JSON, the depth and the end of each object or array that has another item after it."""
    depth = 0
    for found in _UP_TO_A_BRACKET.finditer(text, start, end):
        depth += 1 if found["opening"] else -1
        if found["comma"] and 0 <= depth <= _DEEPEST_RECORD:
            yield depth, found.end()


def separator_of(text: str, start: int) -> str:
    """The one that most lines have equally often."""
    lines = "".join(text[start : start + _SAMPLE].split('"')[::2]).split("\n")[:50]

    def evenness(separator: str) -> tuple[int, int]:
        counts = [line.count(separator) for line in lines]
        return max(((counts.count(count), count) for count in counts if count), default=(0, 0))

    return max(_SEPARATORS, key=evenness)


def _row_pattern(separator: str) -> re.Pattern[str]:
    """A quote counts only at the start of a field, and only if it is closed."""
    sign = re.escape(separator)
    quoted = rf'(?<![^\n{sign}])"[^"]*+(?:""[^"]*+)*+"(?![^\n{sign}])'
    return re.compile(rf'(?:[^"\n]++|{quoted}|")*+\n?')


def of_csv(text: str, start: int, end: int) -> Mark:
    row = _row_pattern(separator_of(text, start))
    starts = [found.start() - start for found in row.finditer(text, start, end)][:-1] or [0]
    return Mark("grid", start, end - start, rows=Rows(starts, range(1, len(starts) + 1)))
