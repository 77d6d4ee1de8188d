"""The `outline` tool: the files, or what is in one of them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..convert.extents import duration
from ..convert.reading import is_recording
from ..data.media_types import names
from ..document.losses import sentences
from ..document.markers import enclosed, printable, quoted
from ..document.model import Figure, Grid
from ..document.places import Place, clock
from ..document.selection import pages_of
from ..errors import FileContentError, FileError, InvalidInputError, byte_size
from ..readers.registry import family_of
from . import look
from .collection import Collection, File
from .datasets import Dataset
from .headings import headings_of, key_of
from .opening import inner_files, opened, own_blocks
from .results import Result
from .sql.values import identifier
from .stretches import Stretch, stretch_of, without_offset
from .table_names import tables_of
from .wording import argument, clipped, counted, size_of

_FEW_FILES = 4
_LEAST_OUTLINE = 1_200
"""Bytes. With less for each of several files, they are only listed."""
_SHORT_TABLE = 60
"""Rows. The first cells of a longer table say little about the rest."""
_MOST_CHOICES = 12
_CELL_BYTES = 40


class _Entry(NamedTuple):
    kind: str
    short: str
    """One line."""
    details: tuple[str, ...] = ()
    """Further lines, the most useful first."""
    weight: int = 0
    """How much of the file it stands for."""
    section: int = 0
    """The index of the page or sheet that it is on."""


def result(collection: Collection, file: str | None, at: str | None, size: int) -> Result:
    files = collection.files
    if file is None and len(files) == 1 and at:
        file = files[0].name
    if file is not None:
        return Result(_of_file(collection, file, at, size))
    left_out = collection.left_out and f"\n{clipped(collection.left_out, 300)}"
    size -= size_of(left_out)
    if at or not 0 < len(files) <= min(_FEW_FILES, size // _LEAST_OUTLINE):
        return Result(_listing(files, at, size) + left_out)
    collection.read(files)  # side by side
    texts: list[str] = []
    for count, one in enumerate(files):
        try:
            texts.append(_of_file(collection, one.name, None, size // (len(files) - count) - 2))
        except FileContentError as error:
            why = error.reason if isinstance(error, FileError) else str(error)
            texts.append(clipped(f"{quoted(one.name)} is not read: {why}", 600))
        size -= size_of(texts[-1]) + 2
    return Result("\n\n".join(texts) + left_out)


def _listing(files: Sequence[File], at: str | None, size: int) -> str:
    """`at` may also be the start of the names, such as a folder."""
    start, offset = without_offset(at)
    if start.isdecimal() and not any(file.name.startswith(start) for file in files):
        start, offset = "", int(start)
    chosen, first = [file for file in files if file.name.startswith(start)], offset or 0
    if at and first >= len(chosen):
        raise InvalidInputError("There are no files there. Leave at out for the first of them.")
    lines = [f"{counted(len(chosen), 'file')}. Name one to outline or read it, or search them all."]
    room = size - size_of(lines[0]) - size_of(argument("at", start)) - 100
    for index in range(first, len(chosen)):
        line = _described(chosen[index])
        if (room := room - size_of(line) - 1) < 0 and index > first:
            how = argument("at", f"{start} @{index}".strip())
            lines.append(f"{len(chosen) - index:,} more: outline again with {how}.")
            break
        lines.append(line if room >= 0 else clipped(line, size_of(line) + room))
    return "\n".join(lines)


def _described(file: File) -> str:
    facts = (_kind(names.from_name(file.name)), file.size and byte_size(file.size))
    said = ", ".join(fact for fact in facts if fact)
    return quoted(file.name) + (said and f" ({said})")


def _kind(mime_type: str | None) -> str | None:
    """Such as "pdf", "sheets" or "video"."""
    return (
        mime_type.split("/")[0] if mime_type and is_recording(mime_type) else family_of(mime_type)
    )


def _of_file(collection: Collection, name: str, at: str | None, size: int) -> str:
    wanted, offset = without_offset(at)
    stretch = stretch_of(opened(collection, name), wanted)
    entries = sorted([*_parts(stretch), *_tables(collection, stretch)], key=lambda it: it.section)
    lost = "; ".join(sentences(stretch.document.lost))
    head = _summary(stretch, entries)
    if lost and not offset:
        head += "\n" + clipped(f"Not in its text: {lost}.", size // 12 + 100)
    if stretch.note:
        head += f"\n{clipped(stretch.note, 200)}"
    if not entries:
        hint = clipped(look.hint(stretch.of, stretch.document), 200)
        return f"{head}\nThere are no headings or tables. {hint or 'Use read or search.'}"
    # The markers are longest around a text that imitates them.
    room = size - size_of(f"{head}\n{enclosed('<file', stretch.of.path)}\n")
    lines = [
        clipped(line, room // 2) for entry in entries for line in (entry.short, *entry.details)
    ]
    if offset is None and _size(lines) <= room:
        ending = ""
    elif offset is None:
        ending = _deeper(stretch)
        lines, left_out = _overview(entries, room - size_of(ending) - 120)
        ending = f"Left out: {left_out}. {ending}"
    else:
        lines, ending = _page(stretch, lines, offset, room)
    text = enclosed("\n".join(lines), stretch.of.path)
    return "\n".join(filter(None, (head, text, ending)))


def _summary(stretch: Stretch, entries: list[_Entry]) -> str:
    file = stretch.of
    family = _kind(file.blob.mime_type)
    facts = [family or "file", byte_size(file.blob.payload.size)]
    if pages := pages_of(file.document):
        facts.append(counted(len(pages), pages[0].kind))
    elif is_recording(file.blob.mime_type) and (seconds := duration(file.blob)):
        facts.append(f"{clock(seconds)} long")
    elif last := max((b.place.page or 0 for b in own_blocks(file.document)), default=0):
        facts.append(counted(last, "page"))
    elif family != "images" and not any(isinstance(b, Grid) for b in file.document.blocks):
        text = file.document.markdown()
        lines = counted(text.rstrip("\n").count("\n") + 1, "line")
        facts.append(lines if family == "text" else f"{byte_size(size_of(text))} of text")
    kinds = [entry.kind for entry in entries if entry.kind != "sheet"]
    pictures = {one.picture for one in own_blocks(stretch.document) if isinstance(one, Figure)}
    kinds += ["picture"] * len(pictures)
    held = ", ".join(counted(kinds.count(kind), kind) for kind in dict.fromkeys(kinds))
    where = f"At {quoted(clipped(stretch.at, 80))}:" if stretch.at else "It has"
    return f"{quoted(file.path)}: {', '.join(facts)}." + (held and f" {where} {held}.")


def _parts(stretch: Stretch) -> Iterator[_Entry]:
    """Its sheets, headings and inner files."""
    document = stretch.document
    for index, section in enumerate(document.sections):
        if (at := section.location) and at.kind == "sheet":
            cells = [b.place.cells for b in section.blocks if isinstance(b, Grid) and b.place.cells]
            facts = [f"Sheet {printable(at.name)}", *cells[:1], *["hidden"] * at.is_hidden]
            yield _Entry("sheet", ", ".join(facts), section=index)
    unit = "slide" if any(page.kind == "slide" for page in pages_of(document)) else "p."
    headed = headings_of(document)
    repeats = Counter(one.title for one in headed)  # a title says less each time
    for one in headed:
        page = f" ({unit} {one.page})" if one.page else ""
        line = f"{'#' * min(one.level, 6)} {clipped(one.title, 120)}{page}"
        yield _Entry("heading", line, weight=one.blocks // repeats[one.title], section=one.start[0])
    for path, inner in inner_files(stretch.of.path, document):
        why = inner.why_unread and f", not read: {clipped(inner.why_unread, 120)}"
        line = f"File {quoted(path)} ({byte_size(inner.blob.payload.size)}{why})"
        yield _Entry("inner file", line, section=len(document.sections))


def _tables(collection: Collection, stretch: Stretch) -> Iterator[_Entry]:
    def key(place: Place) -> object:
        return place.file, place.page, place.sheet

    document = stretch.document
    if not (here := {key(table.place) for table in document.tables}):
        return
    sections = {
        key(block.place): index
        for index, section in enumerate(document.sections)
        for block in section.blocks
    }
    # Where there are no pages, only its title tells whether a table is under a heading.
    is_by_title = stretch.at and not stretch.rows and not pages_of(document)
    words = key_of(document.markdown()) if is_by_title else ""
    for name, table in tables_of(collection, stretch.of.file).items():
        if key(table.place) in here and (not words or key_of(table.title).rstrip() in words):
            section = sections.get(key(table.place), len(document.sections))
            yield _table(name, table, stretch.of.path)._replace(section=section)


def _table(name: str, table: Dataset, path: str) -> _Entry:
    where = str(table.place).removeprefix(path).lstrip(",/ ")
    facts = filter(None, (where, counted(table.row_count, "row")))
    is_long = table.row_count > _SHORT_TABLE
    about = table.title or ("" if is_long else ", ".join(row[0] for row in table.sample if row[0]))
    title = about and f": {clipped(about, 75)}"
    columns = [f"{identifier(one.name)} {one.type}" for one in table.columns]
    rows = (" | ".join(clipped(cell, _CELL_BYTES) for cell in row) for row in table.sample[:3])
    details = [
        *(f"Columns: {', '.join(columns[at : at + 8])}" for at in range(0, len(columns), 8)),
        *(f"Note: {note}" for note in table.notes),
        *(f"Example row: {row}" for row in rows),
        *(_choices(table) if is_long else ()),
    ]
    short = f"Table {name} ({', '.join(facts)}){title}"
    return _Entry("table", short, tuple(details), table.row_count * len(columns))


def _choices(table: Dataset) -> Iterator[str]:
    """A query for 'north' where the cells say 'North' would count nothing, and give no error."""
    for column in (one for one in table.columns if one.type == "text"):
        texts = sorted(table.choices(column, _MOST_CHOICES))
        if texts and all(clipped(text, _CELL_BYTES) == text for text in texts):
            spelled = ("'{}'".format(text.replace("'", "''")) for text in texts)
            yield f"Values of {identifier(column.name)}: {', '.join(spelled)}"


def _overview(entries: list[_Entry], room: int) -> tuple[list[str], str]:
    """The entries that stand for most of the file, in its order, and what is left out.

    The kinds share the room. A heading outweighs those under it, so upper levels come first.
    """
    kinds: dict[str, list[int]] = {}
    for index, entry in sorted(enumerate(entries), key=lambda pair: -pair[1].weight):
        kinds.setdefault(entry.kind, []).append(index)
    kept: dict[int, list[str]] = {}
    left_out = []

    def need_of(kind: str) -> int:
        """Many headings go last, and take what the others leave."""
        need = _size([entries[at].short for at in kinds[kind]])
        return need if kind == "heading" else min(need, room // 2)

    by_need = sorted(kinds, key=need_of)
    for count, kind in enumerate(by_need):
        share = room // (len(kinds) - count)
        if kind == "table" and "heading" in by_need[count:]:
            share = share * 2 // 3
        for index in kinds[kind]:
            if (need := _size([entries[index].short])) <= share:
                kept[index], share, room = [entries[index].short], share - need, room - need
        if missing := sum(index not in kept for index in kinds[kind]):
            left_out.append(counted(missing, kind))
    growing = [index for index in kept if entries[index].details]
    while growing:  # a line for each table in turn
        for index in list(growing):
            rest = entries[index].details[len(kept[index]) - 1 :]
            if rest and (need := _size(rest[:1])) <= room:
                kept[index].append(rest[0])
                room -= need
            else:
                growing.remove(index)
    if any(len(lines) <= len(entries[index].details) for index, lines in kept.items()):
        left_out.append("some columns, notes or rows of tables")
    return [line for index in sorted(kept) for line in kept[index]], ", ".join(left_out)


def _deeper(stretch: Stretch) -> str:
    pages = pages_of(stretch.document)
    example = "a heading"
    if pages and pages[0].kind == "sheet":
        example = "a sheet"
    elif len(pages) > 3:
        example = f'a heading or as in at="{pages[0].kind}s {pages[1].name}-{pages[3].name}"'
    return (
        f"For more, outline this file at {example}, or with {stretch.going_on(0)} for everything."
    )


def _page(stretch: Stretch, lines: list[str], first: int, room: int) -> tuple[list[str], str]:
    if first >= len(lines):
        raise InvalidInputError(f"@{first} is past the end. Leave it out to start again.")
    more = "There is more: outline this file with "
    room -= size_of(more + stretch.going_on(len(lines))) + 1
    for index in range(first, len(lines)):
        if (room := room - _size([lines[index]])) < 0 and index > first:
            return lines[first:index], f"{more}{stretch.going_on(index)}."
    return lines[first:], ""


def _size(lines: Sequence[str]) -> int:
    return sum(size_of(line) + 1 for line in lines)
