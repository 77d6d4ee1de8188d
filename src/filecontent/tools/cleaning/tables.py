"""A document's tables and sheets as datasets."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import count, islice, pairwise

from ...document.inline import line
from ...document.model import Document, Grid, Heading, Paragraph, Table
from ...document.regions import tables_in
from ...document.tables import as_grid
from ...document.walking import every_block
from ..datasets import SEPARATOR, Column, Dataset
from ..wording import counted
from .body import Body, body_of
from .columns import Typed, habits_of, typed
from .figures import last_cells
from .groups import filled_labels
from .runs import cells_of, cut, quoted
from .totals import totals_of

_PAGE = re.compile(r"\b(page|seite|p[aá]gina):? \d+", re.IGNORECASE)
_SAMPLED_ROWS = 5
_MOST_ROWS_AFTER = 10
_LONGEST_TITLE = 150
_MOST_NAMED_TOTALS, _LONGEST_TOTAL = 6, 100


def datasets_of(document: Document) -> list[Dataset]:
    """Its tables and those of its inner files, in reading order. Empty ones are left out."""
    return [_dataset(body, grid) for body, grid in _bodies(document)]


def _bodies(document: Document) -> Iterator[tuple[Body, Grid]]:
    caption, heading, file = "", "", None
    last: tuple[Body, Grid] | None = None
    page = None  # on which the last table ends, while it may go on
    for block in every_block(document.blocks):
        if block.place.file and block.place.file != file:
            caption, heading, file, page = "", "", block.place.file, None
        match block:
            case Heading():
                words = line(block.text)
                page = page if words.startswith(heading or "\0") else None
                caption = heading = words
            case Paragraph() if 0 < len(words := line(block.text)) <= _LONGEST_TITLE:
                caption = words
            case Grid():
                yield from _with_rows(last)
                yield from _of_sheet(block)
                last = page = None
            case Table():
                grid = as_grid(block)
                body = body_of(grid)
                if last and page and block.place.page == page + 1 and _goes_on(last[0], body):
                    _extend(last[0], body)
                else:
                    yield from _with_rows(last)
                    body.title = body.title or caption or heading
                    last = body, grid
                caption, page = "", block.place.page
    yield from _with_rows(last)


def _with_rows(table: tuple[Body, Grid] | None) -> list[tuple[Body, Grid]]:
    return [table] if table and table[0].sizes else []


def _of_sheet(sheet: Grid) -> list[tuple[Body, Grid]]:
    """A header without rows is a table here. In a document, such a row is mostly layout."""
    found: list[tuple[Body, Grid]] = []
    for grid in tables_in(sheet):
        body = body_of(grid)
        if found and _is_next_page(upper := found[-1][0], body):
            _extend(upper, body)
            start, end = (upper.place.cells or "").split(":")[0], body.place.cells or ""
            upper.place = replace(upper.place, cells=f"{start}:{end.split(':')[-1]}")
        else:
            found.append((body, grid))
    headers = Counter(tuple(body.names.values()) for body, _ in found)
    for body, _ in found:
        if body.names and (alike := headers[tuple(body.names.values())]) > 1:
            body.notes.append(f"It is one of {alike:,} tables with these columns in its sheet.")
    for (upper, _), (lower, grid) in pairwise(found):
        if upper.indices and grid.lines[0].indices[0] == upper.indices[-1] + 1:
            row, names = upper.indices[-1] + 2, quoted(lower.names.values())
            upper.notes.append(f"It ends where another table begins, in row {row}: {names}.")
    return [(body, grid) for body, grid in found if body.sizes or len(body.names) > 1]


def _is_next_page(first: Body, second: Body) -> bool:
    """Of a report that was saved as it is printed, with its title and header on each page."""
    titles = {_PAGE.sub("", body.title) for body in (first, second)}
    return bool(first.title and first.names) and first.names == second.names and len(titles) == 1


def _goes_on(first: Body, second: Body) -> bool:
    """Under the same header, or under none. Slides repeat a header for other figures."""
    if first.place.is_slide or second.title not in ("", first.title):
        return False
    if second.names:
        return second.names == first.names
    return second.columns.keys() == first.columns.keys()


def _extend(first: Body, second: Body) -> None:
    done = 0
    for number, size in enumerate(second.sizes):
        runs = {at: column[number] for at, column in second.columns.items()}
        first.add(second.indices[done : done + size], runs)
        done += size
    first.notes += second.notes
    first.last_page = second.place.page


def _dataset(body: Body, grid: Grid) -> Dataset:
    found = _typed(body, grid)
    raw = [body.columns.get(at, ()) for at in found]
    totals = totals_of(raw, [one.columns for one in found.values()], len(body.indices))
    notes = [f"It goes on to page {body.last_page}."] * bool(body.last_page) + body.notes
    if aside := sorted(totals.confirmed + totals.by_label):
        for at, one in found.items():
            if totals.heads and one.columns[0].type in ("text", "date"):
                body.hand_down(at, totals.heads)
        rows = dict(zip(aside, body.take_out(set(aside)), strict=True))
        found = _typed(body, grid)
        for positions, remark in (
            (totals.confirmed, ""),
            (totals.by_label, ", which the rows do not add up to"),
        ):
            if positions:
                listed = _listed([rows[at] for at in positions])
                notes.append(f"Set aside: {counted(len(positions), 'total row')}{remark}: {listed}")
        after = len(body.indices) + len(aside) - aside[-1] - 1
        if aside[0] and not totals.heads and 0 < after <= _MOST_ROWS_AFTER:
            ends = zip(*(last_cells(body.columns[at])[-after:] for at in found), strict=True)
            names = quoted(" | ".join(filter(None, row)) for row in ends)
            notes.append(f"Kept as data: {counted(after, 'row')} under the last total ({names}).")
    if totals.doubtful:
        labels = quoted(totals.doubtful.values())
        notes.append(
            f"Kept as data, as the rows beside it do not add up to it: {labels}. "
            "If it is a total, leave it out of sums."
        )
    if not body.names and body.sizes:
        first = " | ".join(next(cells_of(body.columns[at])) for at in found)
        notes.append(f"No header was found, so the first row is data: {quoted([first])}.")
    if body.names and (
        extra := [found[at].columns[0].name for at in found if at > max(body.names)]
    ):
        notes.append(f"Some rows have more cells than the header has names: see {quoted(extra)}.")
    notes += (note for one in found.values() for note in one.notes)
    # Columns that we add come last, so that the file's own keep their order and their names.
    added = [column for one in found.values() for column in one.columns[1:]]
    own = [one.columns[0] for one in found.values()]
    for column, note in filled_labels(own):
        added.append(column)
        notes.append(note)
    columns = _named_apart([*own, *added])
    sample = islice(zip(*(cells_of(one.values) for one in columns), strict=True), _SAMPLED_ROWS)
    title = cut(body.title, _LONGEST_TITLE)
    return Dataset(body.place, title, columns, len(body.indices), tuple(sample), tuple(notes))


def _typed(body: Body, grid: Grid) -> dict[int, Typed]:
    for at in body.names.keys() - body.columns.keys():
        body.columns[at] = [SEPARATOR * (size - 1) for size in body.sizes]
    habits = habits_of(
        body.columns.values(), is_sheet=grid.spelling is None, has_semicolons=grid.separator == ";"
    )
    used = sorted(body.columns)
    names = _distinct([body.names.get(at) or f"column_{n}" for n, at in enumerate(used, 1)])
    return {at: typed(name, body.columns[at], habits) for at, name in zip(used, names, strict=True)}


def _listed(rows: list[list[str]]) -> str:
    """The last are named rather than the first, as the grand total is among them."""
    texts = [
        cut(" | ".join(filter(None, row)), _LONGEST_TOTAL) for row in rows[-_MOST_NAMED_TOTALS:]
    ]
    return "…; " * (len(rows) > len(texts)) + "; ".join(f'"{text}"' for text in texts) + "."


def _named_apart(columns: list[Column]) -> tuple[Column, ...]:
    names = _distinct([column.name for column in columns])
    return tuple(replace(one, name=name) for one, name in zip(columns, names, strict=True))


def _distinct(names: list[str]) -> list[str]:
    taken: dict[str, str] = {}
    numbers: dict[str, Iterator[int]] = {}
    for name in names:
        free = name
        while free.casefold() in taken:
            free = f"{name}_{next(numbers.setdefault(name, count(2)))}"
        taken[free.casefold()] = free
    return list(taken.values())
