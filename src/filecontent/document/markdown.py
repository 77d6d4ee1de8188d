"""The one writer: a `Document` as Markdown, with its pictures and inner files in their places."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import assert_never

from .. import limits
from ..data.blob import Blob
from . import markers
from .inline import line, note_mark, with_fill
from .model import (
    Block,
    Blocks,
    Cell,
    Document,
    Field,
    Figure,
    Grid,
    Heading,
    InnerFile,
    Item,
    Lines,
    List,
    Location,
    Note,
    Paragraph,
    Picture,
    Table,
    Verbatim,
)
from .reading import Reading, too_much_text
from .tables import grid_texts, header_height, placed
from .walking import located, mapped

_MAX_REPEATED_CELL = 80
_MONEY = re.compile(r"[-(]?([$€£¥] ?\d[\d ,.]*|\d[\d ,.]*([$€£¥]|[.,]\d\d))\)?")
_PART_CHARACTERS = 500_000  # the caller's other threads get their turn between two parts
_WORD = re.compile(r"\w")
_HEADINGS = {"page": "[Page {}]", "slide": "## Slide {}", "sheet": "## Sheet: {}", "time": "[{}]"}


def write(document: Document, file_bytes: int = 0) -> Reading:
    """`file_bytes` is the size of the file, which the limit on its text is counted from."""
    writer = _Writer(limits.MAX_CHARACTERS + file_bytes)
    out = _Output()
    for section in document.sections:
        writer.section(section.location, section.blocks, out)
    parts = list(out.parts())
    if not writer.has_words:  # its pictures are all that it has to say
        parts = [
            replace(part, is_page=True)
            if isinstance(part, Figure) and part in writer.numbered
            else part
            for part in parts
        ]
    imitates = any(isinstance(part, str) and markers.is_imitated(part) for part in parts)
    whole = (
        p for part in parts for p in (_inner_parts(part) if isinstance(part, InnerFile) else [part])
    )
    lost = tuple(dict.fromkeys(document.lost))
    return Reading(tuple(whole), lost, imitates, document.why)


def whole_text(document: Document) -> str:
    """With markers for its pictures, and the text of the inner files that were read."""
    return "\n".join(
        markers.unread(part.name, "it was not read")
        if isinstance(part, Blob)
        else markers.as_text(part)
        for part in write(document, limits.MAX_FILE_BYTES).parts
    )


def labelled(document: Document, reading: Reading) -> Document:
    """With its figures called as in `reading`, so that a selection does not number them anew."""
    shown = {figure.picture: figure for figure in reversed(reading.figures)}

    def named(block: Block) -> list[Block]:
        if isinstance(block, Figure) and not block.label and (first := shown.get(block.picture)):
            return [replace(block, label=first.label, is_page=first.is_page)]
        return [block]

    sections = (replace(one, blocks=mapped(one.blocks, named)) for one in document.sections)
    return replace(document, sections=tuple(sections)) if shown else document


def _inner_parts(file: InnerFile) -> tuple[str | Figure | Blob, ...]:
    if file.document is None:
        return (markers.unread(file.blob.name, file.why_unread) if file.why_unread else file.blob,)
    reading = write(file.document, limits.MAX_FILE_BYTES)
    opening, closing = markers.of_file(file.blob, reading)
    return opening, *reading.parts, closing


class _Output:
    """Pieces of text, with pictures and files between them."""

    def __init__(self) -> None:
        self.pieces: list[str | Figure | InnerFile] = []
        self.next_gap = ""
        """Overrides the gap that the next piece asks for."""

    def add(self, text: str, gap: str) -> None:
        if text := text.replace("\0", ""):
            if self.pieces and isinstance(self.pieces[-1], str):
                self.pieces.append(self.next_gap or gap)
            self.pieces.append(text)
            self.next_gap = ""

    def parts(self) -> Iterator[str | Figure | InnerFile]:
        texts: list[str] = []
        size = 0
        for piece in (*self.pieces, None):
            is_break = size >= Lines.CHARACTERS and piece == "\n"  # so a grid is not copied
            if isinstance(piece, str) and not is_break:
                texts.append(piece)
                size += len(piece)
                continue
            if texts:
                yield from _cut_at_lines("".join(texts))
                texts, size = [], 0
            if isinstance(piece, Figure | InnerFile):
                yield piece


def _cut_at_lines(text: str) -> Iterator[str]:
    start = 0
    while (end := text.find("\n", start + _PART_CHARACTERS)) >= 0:
        yield text[start:end]
        start = end + 1
    yield text[start:]


class _Writer:
    def __init__(self, room: int) -> None:
        self.has_words = False
        self.numbered: set[Figure] = set()
        self._room = room
        self._mentions: dict[Picture, str] = {}
        self._margins: set[Field | tuple[str, str]] = set()
        self._cells_set_apart = 0
        self._top_level = 0
        self._location: Location | None = None

    def section(self, location: Location | None, blocks: Blocks, out: _Output) -> None:
        kind = location.kind if location else None
        if location and kind in _HEADINGS:
            hidden = " (hidden)" * location.is_hidden
            out.add(
                _HEADINGS[location.kind].format(location.name) + hidden,
                "\n" if kind == "time" else "\n\n",
            )
            out.next_gap = {"slide": "", "time": " "}.get(location.kind, "\n")
        self._top_level = 2 if kind in ("slide", "sheet") else 0
        self._location = location
        self._margins.clear()
        self._blocks(blocks, out, "\n" if kind == "sheet" else "\n\n")
        out.next_gap = ""

    def _blocks(self, blocks: Blocks, out: _Output, gap: str) -> None:
        previous: Block | None = None
        for block in blocks:
            if block.spelling is None:
                self._block(block, out, "\n" if _follows_closely(block, previous) else gap)
            else:
                goes_on = previous is not None and previous.spelling is not None
                out.add(self._counted(block.spelling), "" if goes_on else gap)
            previous = block

    def _block(self, block: Block, out: _Output, gap: str) -> None:
        match block:
            case Paragraph():
                out.add(self._counted(line(block.text)), gap)
            case Heading(level, text):
                words = self._counted(line(text))
                signs = "#" * min(level + self._top_level, 6)
                out.add(words and f"{signs} {words}", gap)
            case Verbatim(text, None):
                out.add(self._counted(text), gap)
            case Verbatim(text, language):
                out.add(_fenced(self._counted(text), language or ""), gap)
            case List():
                self._list(block, out, gap)
            case Table():
                self._table(block, out, gap)
            case Grid():
                self._grid(block, out, gap)
            case Note():
                self._note(block, out, gap)
            case Field():
                self._field(block, out, gap)
            case Figure():
                self._figure(block, out, gap)
            case InnerFile():
                self.has_words = True  # pictures beside it, often its icon, are not all there is
                out.pieces.append(block)
            case _:
                assert_never(block)

    def _counted(self, text: str) -> str:
        self.has_words = self.has_words or bool(_WORD.search(text))
        self._spend(len(text))
        return text

    def _spend(self, characters: int) -> None:
        self._room -= characters
        if self._room < 0:
            raise too_much_text()

    def _flat(self, blocks: Blocks, after: _Output) -> str:
        """Blocks as one text, which mentions its pictures and files. They go to `after`."""
        if len(blocks) == 1 and isinstance(blocks[0], Paragraph):
            return self._counted(line(blocks[0].text))
        inner = _Output()
        self._blocks(blocks, inner, "\n")
        texts = []
        for piece in inner.pieces:
            if isinstance(piece, str):
                texts.append(piece)
            else:
                after.pieces.append(piece)
                mention = (
                    self._mentions[piece.picture] if isinstance(piece, Figure) else "embedded file"
                )
                texts.append(
                    f"\n[{mention}]\n" if texts and texts[-1][-1] != "\n" else f"[{mention}]\n"
                )
        return "".join(texts).rstrip("\n")

    def _grid(self, grid: Grid, out: _Output, gap: str) -> None:
        for at, text in enumerate(grid_texts(grid)):
            out.add(self._counted(text), "\n" if at else gap)

    def _list(self, block: List, out: _Output, gap: str) -> None:
        for item in block.items:
            after = _Output()
            if text := self._flat(item.blocks, after):
                marker = "- " if item.number is None else item.number and f"{item.number} "
                indent = "  " * item.depth
                out.add(indent + marker + text.replace("\n", f"\n{indent}  "), gap)
                gap = "\n"
            out.pieces += after.pieces

    def _note(self, note: Note, out: _Output, gap: str) -> None:
        if note.kind == "attached message":
            out.add("[Attached message]", gap)
            out.next_gap = "\n"
            self._blocks(note.blocks, out, "\n\n")
            out.add("[End of the attached message]", "\n")
            return
        after = _Output()
        if text := self._flat(note.blocks, after):
            if note.kind == "comment":
                on = f" on {note.about}" if note.about else ""
                by = f" by {note.author.strip()}" if note.author.strip() else ""
                out.add(f"[Comment{on}{by}: {text}]", "\n")
            elif note.kind == "remark":
                out.add(f"[{text}]", gap)
            elif note.kind == "quotation":
                out.add("> " + text.replace("\n", "\n> "), gap)
            else:
                out.add(f"{note_mark(note.kind, note.about)}: {text}", gap)
        out.pieces += after.pieces

    def _field(self, field: Field, out: _Output, gap: str) -> None:
        if field.is_margin:
            if field in self._margins:
                return
            self._margins.add(field)
        had_words, after = self.has_words, _Output()
        text = self._flat(field.blocks, after)
        if field.is_margin:
            self.has_words = had_words
            if (field.label, text) in self._margins:  # the same words in other runs
                return
            self._margins.add((field.label, text))
        out.add(text and f"{field.label}: {text}", gap)
        out.pieces += after.pieces

    def _figure(self, figure: Figure, out: _Output, gap: str) -> None:
        if mention := self._mentions.get(figure.picture):
            out.add(f"[{mention} again]", gap)
            return
        mention = figure.label or f"picture {len(self.numbered) + 1}"
        self._mentions[figure.picture] = mention
        alt = " ".join(figure.alt.split())
        is_long = len(alt) > markers.MAX_ALT_TEXT
        shown = replace(figure, label=mention, place=located(figure.place, self._location))
        if figure.is_recognised:
            out.next_gap = "\n"
            out.add(markers.recognised(markers.caption(shown)) + f"\n{alt}" * is_long, gap)
            out.next_gap = "\n"
            return
        if not figure.label:
            self.numbered.add(shown)
        out.pieces.append(shown)
        out.add(alt if is_long else "", gap)

    def _table(self, table: Table, out: _Output, gap: str) -> None:
        """The pictures in its cells follow it, as do the cells that hold tables."""
        filled = {
            at: row for at, row in enumerate(placed(table)) if any(map(_is_filled, row.values()))
        }
        rows = filled.values()
        width = max((max(row) + 1 for row in rows), default=0)
        is_nesting = any(_holds_table(cell) for row in rows for cell in row.values())
        if width < 2 or (is_nesting and all(sum(map(_is_filled, r.values())) < 2 for r in rows)):
            # A frame around a text or around other tables: it lays the page out.
            for cell in (cell for row in rows for cell in row.values()):
                self._blocks((Paragraph(cell),) if isinstance(cell, str) else cell.blocks, out, gap)
            return
        after = _Output()
        lines: list[str] = []
        spanning: dict[int, tuple[int, str]] = {}  # by column: the row it ends before, its text
        header = list(rows)[: header_height(table)]
        for at, row in filled.items():
            spanning = {column: span for column, span in spanning.items() if span[0] > at}
            cells = [""] * (max([*row, *spanning]) + 1 if lines else width)
            self._spend(3 * len(cells))
            for column, (_, text) in spanning.items():
                cells[column] = self._counted(text)
            for column, cell in row.items():
                text = self._cell(cell, after).replace("|", "\\|").replace("\n", " ")
                cells[column] = text
                if isinstance(cell, Cell) and len(lines) + 1 < len(header) and _may_head(text):
                    # A heading stands over the names under it, but a title needs no repeating.
                    end = min(column + cell.columns, width, *(c for c in row if c > column))
                    covered = range(column + 1, end if end - column < width else 0)
                    under = (r.get(c, "") for r in header[len(lines) + 1 :] for c in covered)
                    for one in covered if any(map(_is_filled, under)) else ():
                        cells[one : one + 1] = [self._counted(text)]
                if isinstance(cell, Cell) and cell.rows > 1:
                    is_long = len(text) > _MAX_REPEATED_CELL
                    spanning[column] = at + cell.rows, "(same as above)" if is_long else text
            while lines and len(cells) > 1 and not cells[-1]:
                cells.pop()
            lines.append("|" + "".join(f" {text} |" if text else " |" for text in cells))
        lines.insert(1, "|" + "---|" * width)
        out.add("\n".join(lines), gap)
        if after.pieces and isinstance(after.pieces[0], str):
            out.pieces.append("\n\n")
        out.pieces += after.pieces

    def _cell(self, cell: Cell | str, after: _Output) -> str:
        if isinstance(cell, str):
            return self._counted(cell.strip())
        if not _holds_table(cell):
            return with_fill(self._flat(cell.blocks, after), cell.fill)
        self._cells_set_apart = number = self._cells_set_apart + 1
        after.add(f"[Cell {number}]", "\n\n")
        after.next_gap = "\n"
        self._blocks(cell.blocks, after, "\n\n")
        after.add(f"[End of cell {number}]", "\n")
        return f"[cell {number}, below]"


def _follows_closely(block: Block, previous: Block | None) -> bool:
    """As the next of a series does, and a table after its caption."""
    if isinstance(previous, Note):
        return _is_remark(block) or (_is_remark(previous) and isinstance(block, Table))
    return type(block) is type(previous) and isinstance(block, (List, Field))


def _is_remark(block: Block | None) -> bool:
    return isinstance(block, Note) and block.kind == "remark"


def _may_head(text: str) -> bool:
    """A sum in the first row of a form would be counted twice."""
    return len(text) <= _MAX_REPEATED_CELL and not _MONEY.fullmatch(text)


def _is_filled(cell: Cell | str) -> bool:
    if isinstance(cell, str):
        return bool(cell.strip())
    return bool(cell.fill) or any(
        not isinstance(block, Paragraph) or line(block.text) for block in cell.blocks
    )


def _holds_table(holder: Cell | Note | Item | str) -> bool:
    """One of more than a column: a mere frame in a cell stays there."""
    for block in () if isinstance(holder, str) else holder.blocks:
        match block:
            case Paragraph():
                continue
            case Table(rows) if any(len(row) > 1 or any(map(_holds_table, row)) for row in rows):
                return True
            case List(items) if any(map(_holds_table, items)):
                return True
            case Note() if _holds_table(block):
                return True
    return False


def _fenced(code: str, language: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`{3,}", code))])
    return f"{fence}{language}\n{code.strip(chr(10))}\n{fence}" if code.strip() else ""
