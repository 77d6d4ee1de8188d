"""What a model means by `at`, however it spells that."""

from __future__ import annotations

import re
import sys
from dataclasses import replace
from typing import NamedTuple

from ..document.addresses import column_index
from ..document.model import Document, Grid, Section, Verbatim
from ..document.page_lists import indices
from ..document.places import Place, clock
from ..document.selection import pages_of, selected
from ..errors import InvalidInputError, listed, shown
from .headings import between, headings_of, holding, matching
from .opening import Opened, inner_files, inside, own_blocks
from .rows import bounds, narrowed
from .wording import argument, clipped

_TO = r"\s*(?:[-–—]|\.\.+|to|through)\s*"
_NUMBER = r"\d{1,3}(?:,\d{3}){1,2}|\d{1,9}"
_CLOCK = r"\d{1,5}(?::\d\d){1,2}(?:\.\d+)?|\d{1,9}(?:\.\d+)? ?s(?:ec(?:ond)?s?)?"
_PAGE = r"(?:pages?|pp?|pgs?|slides?)\b\.?|pp?(?=\d)"
_CORNER = r"\$?([A-Z]{1,3})\$?(\d{1,9})"

_OFFSET = re.compile(r"(?:^|\s)@(\d{1,12})$")
_PAGES = re.compile(rf"(?i)(?:{_PAGE}|[\d\s,:–—-]|\.\.|to|through|and|end)+")
_ON_PAGE = re.compile(rf"(?i)(.+?)[\s,(]+(?:{_PAGE})\s*(\d{{1,9}})\)?")
_SPAN = rf"\s*({_NUMBER})(?:({_TO}|:)(?:(?:row|line) )?({_NUMBER})?(?:end)?)?"
_ROWS = re.compile(rf"(?i)(?:(.*?)[\s,!:]+)??(rows?|lines?){_SPAN}")
_CELLS = re.compile(rf"(?i)(?:(.*?)[\s,!]+)??(?:cells? )?{_CORNER}(?:(?::|{_TO}){_CORNER})?")
_COLUMNS = re.compile(r"(?i)(?:(.*?)[\s,!]+)??(?:columns? )?([A-Z]{1,3}):([A-Z]{1,3})")
_TIMES = re.compile(rf"(?i)(?:from |at |time )?({_CLOCK})(?:{_TO}({_CLOCK})?(?:end)?)?")
_BEGINNING = ("", "all", "start", "beginning", "the beginning")
_LONGEST_AT = 2_000


class Stretch(NamedTuple):
    """Some of a file."""

    of: Opened
    document: Document
    at: str = ""
    """Names the same stretch again."""
    note: str = ""
    rows: range | None = None
    """The indices of those that were asked for, which stand under a header."""

    def going_on(self, offset: int) -> str:
        return argument("at", f"{self.at} @{offset}".strip())


def without_offset(at: str | None) -> tuple[str, int | None]:
    """Of "pages 3-5 @120", which is how a result says where to go on."""
    at = (at or "").strip()
    if len(at) > _LONGEST_AT:
        raise InvalidInputError("at is too long: give a page, a heading or a few words.")
    at = at[1:-1] if at[1:] and at[0] == at[-1] in "\"'" and at.count(at[0]) == 2 else at
    found = _OFFSET.search(at)
    return (at[: found.start()].strip(), int(found[1])) if found else (at, None)


def stretch_of(file: Opened, at: str) -> Stretch:
    for name, path in _names(file):
        if at == name or at.startswith((f"{name},", f"{name} ")):
            found = stretch_of(inside(file, path), at[len(name) :].lstrip(", "))
            return found if path == file.path else found._replace(at=f"{name}, {found.at}")
    if at.casefold() in _BEGINNING:
        return Stretch(file, file.document)
    for kind in (_sheets, _cells, _times, _pages, _lines, _chapters):
        if stretch := kind(file, at):
            return stretch
    return _section(file, at)


def _names(file: Opened) -> list[tuple[str, str]]:
    """What `at` may begin with, the longest first, each with the path that it means."""
    paths = [path for path, _ in inner_files(file.path, file.document)]
    names = {path[len(file.path) + 1 :]: path for path in paths}
    names |= {path: path for path in (file.path, *paths)}
    return sorted(names.items(), key=lambda pair: -len(pair[0]))


def _sheet_names(document: Document) -> list[str]:
    return [page.name for page in pages_of(document) if page.kind == "sheet"]


def _sheet(names: list[str], wanted: str) -> str | None:
    bare = re.sub(r"(?i)^sheet\b:?\s*", "", wanted).removesuffix("!")
    for name in (wanted, bare, bare.strip("'\"“”").replace("''", "'")):
        alike = [one for one in names if one.strip().casefold() == name.strip().casefold()]
        if alike:
            return name if name in alike else alike[0]
    return None


def _sheets(file: Opened, at: str) -> Stretch | None:
    names = _sheet_names(file.document)
    if name := _sheet(names, at):
        number = names.index(name) + 1
        return Stretch(file, selected(file.document, f"{number}-{number}"), at)
    if names and (found := re.fullmatch(r"(?i)(?:sheets?|pages?)?\s*(\d[\d\s,–-]*)", at)):
        return Stretch(file, selected(file.document, found[1]), at)
    return None


def _cells(file: Opened, at: str) -> Stretch | None:
    grids = [(s, b) for s in file.document.sections for b in s.blocks if isinstance(b, Grid)]
    names, columns = _sheet_names(file.document), None
    if not grids:
        return None
    if found := _ROWS.fullmatch(at if names or not at[0].isdigit() else f"rows {at}"):
        rows = _numbers(*found.groups()[2:])
    elif found := _CELLS.fullmatch(at):
        _, left, top, right, bottom = found.groups()
        rows, columns = bounds(f"{left}{top}:{right or left}{bottom or top}".upper())
    elif found := _COLUMNS.fullmatch(at):
        rows = range(sys.maxsize)
        columns = range(column_index(found[2]), column_index(found[3]) + 1)
    else:
        return None
    if not rows or (columns is not None and not columns):
        raise InvalidInputError(f"{shown(at)} runs backwards.")
    note, there = "", listed([shown(name) for name in names])
    if found[1] and names:
        if not (name := _sheet(names, found[1])):
            raise InvalidInputError(f"There is no sheet {shown(found[1])}: the file has {there}.")
        if not (grids := [one for one in grids if one[1].place.sheet == name]):
            raise InvalidInputError(f"The sheet {shown(name)} has no cells.")
    elif grids[1:]:
        note = 'That is the first sheet. Name another as in at="Sales!A1:D20".'
    section, grid = grids[0]
    grid = narrowed(grid, rows, columns)
    document = replace(file.document, sections=(replace(section, blocks=(grid,)),))
    return Stretch(file, document, at, note, bounds(grid.place.cells or "")[0])


def _numbers(first: str, dash: str | None, last: str | None) -> range:
    """As indices."""
    start = int(first.replace(",", ""))
    stop = int(last.replace(",", "")) if last else sys.maxsize if dash else start
    return range(max(start - 1, 0), stop)


def _times(file: Opened, at: str) -> Stretch | None:
    timed = [s for s in file.document.sections if s.location and s.location.kind == "time"]
    if not (timed and (found := _TIMES.fullmatch(at))):
        return None
    start, end = _seconds(found[1]), _seconds(found[2]) if found[2] else sys.maxsize
    if start > end:
        raise InvalidInputError(f"{shown(at)} runs backwards.")
    starts = [round(section.blocks[0].place.seconds or 0) for section in timed]
    start = max((one for one in starts if one <= start), default=0)  # what is being said then
    if not (kept := [s for s, one in zip(timed, starts, strict=True) if start <= one <= end]):
        raise InvalidInputError(f"There is nothing before {clock(starts[0])}.")
    note = f"Nothing begins after {clock(start)}." if start == starts[-1] else ""
    return Stretch(file, replace(file.document, sections=tuple(kept)), at, note)


def _seconds(time: str) -> float:
    parts = time.lower().partition("s")[0].split(":")
    return sum(float(part) * 60.0**power for power, part in enumerate(reversed(parts)))


def _pages(file: Opened, at: str) -> Stretch | None:
    document = file.document
    if not (_PAGES.fullmatch(at) and re.search(r"\d", at)):
        return None
    if at.isdecimal() and len(at) > 3 and len(document.sections) < int(at):
        return None  # a year, as a heading
    wanted = re.sub(rf"(?i){_PAGE}|end", "", at).strip(" :")
    wanted = re.sub(rf"(?i){_TO}|:", "-", wanted).replace("and", ",")
    wanted = ",".join(re.sub(r"\s*-\s*", "-", wanted).replace(",", " ").split())
    if pages := pages_of(document):
        numbers = [int(page.name) for page in pages]
        if (found := re.fullmatch(r"(\d+)-(\d{1,9})", wanted)) and int(found[2]) > max(numbers):
            wanted = f"{found[1]}-"
        return Stretch(file, selected(document, wanted), at)
    if numbers := sorted({b.place.page or 0 for s in document.sections for b in s.blocks} - {0}):
        kept = {numbers[index] for index in indices(wanted, numbers)}  # of a TIFF
        blocks = [block for block in document.blocks if block.place.page in kept]
        return Stretch(file, Document.of(blocks, document.lost), at)
    if not at[0].isalpha() and matching(document, at):
        return None
    if re.match(r"1\b", wanted):
        return Stretch(file, document, "", "It has no pages, so this is from its beginning.")
    raise InvalidInputError(f"{shown(file.path)} has no pages. {_ways(file)}")


def _lines(file: Opened, at: str) -> Stretch | None:
    found = _ROWS.fullmatch(at)
    if not found or found[1] or found[2][0] in "rR" or pages_of(file.document):
        return None
    lines = file.document.markdown().removesuffix("\n").split("\n")
    wanted = _numbers(*found.groups()[2:])
    if not (kept := lines[wanted.start : wanted.stop]):
        raise InvalidInputError(f"There is no {shown(at)}: the file has lines 1-{len(lines)}.")
    text = "\n".join(f"{number}: {line}" for number, line in enumerate(kept, wanted.start + 1))
    block = Verbatim(text, place=Place(file.path))
    return Stretch(file, Document.of([block], file.document.lost), at)


def _chapters(file: Opened, at: str) -> Stretch | None:
    """By their order in the book, unless a heading has these words."""
    chapters = [s for s in file.document.sections if s.location and s.location.kind == "chapter"]
    found = re.fullmatch(r"(?i)chapters? (\d[\d\s,–-]*)", at)
    if not (chapters and found) or matching(file.document, at):
        return None
    chosen = indices(found[1], range(1, len(chapters) + 1), "chapter")
    sections: tuple[Section, ...] = tuple(chapters[index] for index in chosen)
    return Stretch(file, replace(file.document, sections=sections), at)


def _section(file: Opened, at: str) -> Stretch:
    """Under a heading, or else from where these words stand."""
    document = file.document
    which = re.fullmatch(r"(?s)(.+) #([1-9]\d{0,8})", at)
    words, number = (which[1], int(which[2])) if which else (at, 1)
    if any(one.title == at for one in headings_of(document)):
        words, number = at, 1
    headed = matching(document, words)
    if not headed and (found := _ON_PAGE.fullmatch(words)):
        headed = [one for one in matching(document, found[1]) if one.page == int(found[2])]
        if not headed and (page := _pages(file, f"page {found[2]}")):
            return page
    if not headed and (found := re.match(rf"(?i)(?:{_PAGE})\s*\d[\d–-]*", words)):
        return _pages(file, found[0]) or Stretch(file, document)
    bare = re.sub(r"(?i)^(?:section|heading|under|from)\b:?", "", words)
    spans = [(one.start, one.end) for one in headed or matching(document, bare)]
    kind = "headings" if spans else "passages"
    spans = spans or [(start, (len(document.sections), 0)) for start in holding(document, bare)]
    if number > len(spans):
        raise InvalidInputError(f"Nothing in {shown(file.path)} is {shown(at)}. {_ways(file)}")
    note = "" if kind == "headings" else "No heading has these words, so this starts at them. "
    if number < len(spans):
        following = argument("at", f"{words} #{number + 1}")
        note += f"{len(spans)} {kind} match, and the next is {following}."
    return Stretch(file, between(document, *spans[number - 1]), at, note.strip())


def _ways(file: Opened) -> str:
    document, ways = file.document, []
    if names := _sheet_names(document):
        ways.append(f"a sheet ({listed([shown(name) for name in names])})")
    elif pages := pages_of(document):
        ways.append(f'"{pages[0].kind}s {pages[0].name}-{pages[-1].name}"')
    if any(isinstance(block, Grid) for block in own_blocks(document)):
        ways.append('"rows 20-60" or "A1:D20"')
    elif any(block.place.seconds is not None for block in document.blocks):
        ways.append('a time such as "1:00-2:30"')
    elif not pages_of(document):
        ways.append('"lines 1-50"')
    if inner := next(inner_files(file.path, document), None):
        ways.append(f"an inner file such as {shown(inner[0])}")
    if headed := headings_of(document):
        ways.append(f"a heading such as {shown(clipped(headed[0].title, 60))}")
    return f"Give {', or '.join(ways)}, or leave at out for the beginning. outline shows more."
