"""The one cutter: a document as smaller ones, each as full as a limit allows.

It cuts between the largest things that fit in a piece: pages, sections, blocks, rows, lines,
sentences, words. What is too large for any piece starts in the present one.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from ..data.cost import Cost
from ..errors import ContextLengthError, InvalidInputError
from .inline import line
from .losses import Loss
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
    Note,
    Page,
    Paragraph,
    Section,
    Table,
    Verbatim,
)
from .spans import Label, Rows, Series, Span, Words
from .tables import header_height, placed
from .walking import every_block

_MOST_CHARACTERS_IN_A_TOKEN = 16
_FULL = 0.97
_REPEATED_SHARE = 0.4
"""Of a piece, the most that a header may take."""
_LONGEST_REPEATED = 80
"""Of a label, or of a cell that spans rows."""


class Piece(NamedTuple):
    """Some of a document."""

    document: Document
    cost: Cost
    headings: tuple[str, ...]
    """Those above its first words."""
    first: list[Label]
    """Where it starts, from the outside in: a file, a sheet of it, a row of that."""
    last: list[Label]


def cut(
    document: Document, cost_of: Callable[[Document], Cost], most: Cost, overlap: int = 0
) -> Iterator[Piece]:
    """In order. Each repeats up to about `overlap` tokens of the one before."""
    return _Cutter(document, cost_of, most).pieces(overlap)


def piece_at(
    document: Document, cost_of: Callable[[Document], Cost], most: Cost, offset: int
) -> tuple[Piece, int | None]:
    """The piece that starts there, and the offset of the next, if there is one.

    Offsets count the document's content, so they hold whatever the size of the pieces.
    """
    return _Cutter(document, cost_of, most).at(offset)


class _Cutter:
    def __init__(self, document: Document, cost_of: Callable[[Document], Cost], most: Cost) -> None:
        self._cost_of, self._most = cost_of, most
        self._horizon = min(most.tokens * _MOST_CHARACTERS_IN_A_TOKEN, most.size)
        self._guess = min(most.tokens * 2, most.size)
        self._even_length = 0
        """What a piece would hold of text like that of the last, if that one was full."""
        self._all = _Spans(self._is_modest).of_document(document)

    def pieces(self, overlap: int) -> Iterator[Piece]:
        start = done = 0
        while done < self._all.length:
            piece, end = self._next(start)
            if end <= done or (start < done and self._is_in_a_word(end)):
                start = done  # the overlap leaves no room for what comes next
                continue
            yield piece
            repeated = (end - start) * overlap // max(piece.cost.tokens, 1)
            repeats = repeated and end < self._all.length
            start = self._next_word(max(end - repeated, start + 1), end) if repeats else end
            done = end

    def at(self, offset: int) -> tuple[Piece, int | None]:
        if offset >= self._all.length:
            raise InvalidInputError(f"@{offset} is past the end. Leave it out to start again.")
        piece, end = self._next(offset)
        return piece, end if end < self._all.length else None

    def _next(self, start: int) -> tuple[Piece, int]:
        if found := self._like_the_last(start):
            return found
        limit = self._all.length
        while (reach := self._reach(start, limit)) > start:
            end = reach if reach == self._all.length else self._best_cut(start, reach)
            [document] = self._all.take(start, end)
            if (cost := self._cost_of(document)).is_within(self._most):
                return self._piece(document, cost, start, end), end
            limit = end - 1  # an estimate can be higher for less text
        raise ContextLengthError("max_tokens leaves too little room for anything of it")

    def _like_the_last(self, start: int) -> tuple[Piece, int] | None:
        """A full piece that is measured only once, as most are among even rows or lines."""
        length = self._even_length
        self._even_length = 0
        if not length or start + 2 * length > self._all.length:
            return None
        end = self._best_cut(start, start + length)
        if end - start < length * _FULL:
            return None
        [document] = self._all.take(start, end)
        cost = self._cost_of(document)
        if not cost.is_within(self._most) or self._share(cost) < _FULL:
            return None
        return self._piece(document, cost, start, end), end

    def _piece(self, document: Document, cost: Cost, start: int, end: int) -> Piece:
        if (share := self._share(cost)) >= _FULL:
            self._even_length = min(int((end - start) * (1 + _FULL) / 2 / share), self._horizon)
        first, last = self._labels(start), self._labels(end - 1)
        return Piece(document, cost, self._headings(start, end), first, last)

    def _reach(self, start: int, limit: int) -> int:
        """About the furthest end that fits."""
        low, high = 0, min(limit - start, self._horizon) + 1
        length, tries = self._guess, 0
        while high - low > 1 + low // 64:
            length = min(max(length, low + 1), high - 1)
            cost = self._cost(start, start + length)
            share = max(self._share(cost), 0.01)
            if not cost.is_within(self._most):
                high = length
            elif (low := length) and share >= _FULL:
                break
            length, tries = int(length * (1 + _FULL) / 2 / share), tries + 1
            if tries > 2 and high <= min(limit - start, self._horizon):  # pictures make it uneven
                length = (low + high) // 2
        self._guess = low
        is_near_end = 0 < limit - start - low <= low // 16
        return limit if is_near_end and self._fits(start, limit) else start + low

    def _best_cut(self, start: int, reach: int) -> int:
        for unit in self._all.units(reach, self._horizon):
            if unit.lead > start and self._fits(unit.lead, unit.end):
                return unit.lead
            if unit.is_firm and unit.start > start and self._fits(unit.start, unit.end):
                return unit.start
        return reach

    def _is_in_a_word(self, at: int) -> bool:
        units = self._all.units(at, self._horizon) if at < self._all.length else ()
        return any(unit.is_firm and unit.start < at for unit in units)

    def _next_word(self, at: int, end: int) -> int:
        """The start of the next row or word."""
        unit = next(unit for unit in self._all.units(at, self._horizon) if unit.is_firm)
        return at if unit.start == at else min(unit.end, end)

    def _cost(self, start: int, end: int) -> Cost:
        return self._cost_of(*self._all.take(start, end))

    def _fits(self, start: int, end: int) -> bool:
        return end - start <= self._horizon and self._cost(start, end).is_within(self._most)

    def _share(self, cost: Cost) -> float:
        return max(cost.tokens / self._most.tokens, cost.size / self._most.size)

    def _is_modest(self, header: Block) -> bool:
        if any(isinstance(block, Figure | InnerFile) for block in every_block([header])):
            return False
        return self._share(self._cost_of(Document.of([header]))) <= _REPEATED_SHARE

    def _labels(self, at: int) -> list[Label]:
        return [span.label for span in self._all.trail(at) if span.label]

    def _headings(self, at: int, end: int) -> tuple[str, ...]:
        found: tuple[str, ...] = ()
        while blocks := [span for span in self._all.trail(at) if span.headings is not None]:
            found, at = blocks[-1].headings or (), at + blocks[-1].length
            if at >= end or blocks[-1].tail < blocks[-1].length:
                break
        return found


class _Spans:
    """Measures out one file."""

    def __init__(self, is_modest: Callable[[Block], bool]) -> None:
        self._is_modest = is_modest
        self._above: list[tuple[int, str]] = []
        self._headings: tuple[str, ...] = ()
        self._kind: str | None = None

    def of_document(self, document: Document) -> Span:
        """A loss goes with its page or sheet, and one that has none with every piece."""
        names = {section.location.name for section in document.sections if section.location}
        losses: defaultdict[str | None, list[Loss]] = defaultdict(list)
        for loss in document.lost:
            name = loss.place.sheet or str(loss.place.page)
            losses[name if name in names and not loss.inside else None].append(loss)

        def join(sections: list[Section]) -> list[Document]:
            own = [None, *(section.location.name for section in sections if section.location)]
            lost = tuple(loss for name in own for loss in losses.get(name, ()))
            return [replace(document, sections=tuple(sections), lost=lost)]

        filled = (
            it for it in document.sections if it.location or any(map(_has_content, it.blocks))
        )
        return Series([self._section(section) for section in filled], join, document)

    def _section(self, section: Section) -> Span:
        self._kind = kind = section.location.kind if section.location else None
        if kind in ("slide", "sheet"):
            self._above, self._headings = [], ()
        span = self._holder(section, lambda blocks: replace(section, blocks=blocks))
        if section.location:
            span.label = section.location.kind, section.location.name
        if kind in ("slide", "sheet"):
            span.tail = 0
        return span

    def _holder(
        self, holder: Section | Item | Note | Field | Cell, make: Callable[[Blocks], Any]
    ) -> Span:
        groups = self._grouped(holder.blocks)
        return Series(groups, lambda blocks: [make(tuple(blocks))], make(holder.blocks))

    def _grouped(self, blocks: Blocks) -> list[Span]:
        """A heading with all that is under it, and a block with the pictures after it."""
        opened: list[tuple[int, list[Span]]] = [(-1, [])]

        def close(level: int) -> None:
            while opened[-1][0] >= level:
                spans = opened.pop()[1]
                opened[-1][1].append(Series(spans))

        runs: list[list[Block]] = []
        for block in filter(_has_content, blocks):
            if isinstance(block, Figure) and runs and not isinstance(runs[-1][0], Heading):
                runs[-1].append(block)
            else:
                runs.append([block])
        for run in runs:
            if isinstance(heading := run[0], Heading):
                close(level := max(heading.level, 0))
                opened.append((level, []))
                if title := line(heading.text).partition("\n")[0]:
                    self._above = [*(one for one in self._above if one[0] < level), (level, title)]
                    self._headings = tuple(title for _, title in self._above)
            spans = []
            for block in run:
                headings = self._headings
                spans.append(span := self._block(block))
                span.headings = headings
                if headings and self._kind in (None, "chapter") and not span.label:
                    span.label = "section", headings[-1]
            opened[-1][1].append(Series(spans) if len(spans) > 1 else spans[0])
        close(0)
        return opened[0][1]

    def _block(self, block: Block) -> Span:
        paragraph = partial(Paragraph, place=block.place)
        match block:
            case Grid() if any(lines.lengths for lines in block.lines):
                is_sheet = self._kind == "sheet" and block.spelling is None
                facts = replace(block, lines=(), spelling=None).markdown()
                rows = Rows(block, is_sheet, self._is_modest)
                lead = Words(facts, partial(Paragraph, place=replace(block.place, cells=None)))
                lead.tail, rows.is_unit = lead.length, False
                return Series([lead, rows] if facts else [rows], list, block)
            case Table():
                return self._table(block)
            case Verbatim(text, language) if language is not None and block.spelling is None:
                return Words(text, partial(Verbatim, language=language, place=block.place), block)
            case Verbatim(text, language) if language is not None and (fences := _fences(block)):
                return Words(text, partial(_between, *fences, block), block)
            case Heading(level, text):
                span: Span = Words(line(text), partial(Heading, level, place=block.place), block)
                span.tail = span.length
                return span
            case Verbatim() | Paragraph() | List() | Note() | Field() if block.spelling is not None:
                span = Words(block.spelling, partial(_as_it_is, block), block)
                span.is_unit = span.length < Lines.CHARACTERS  # or else just some of a long text
                return span
            case Verbatim(text):
                return Words(text, partial(Verbatim, place=block.place), block)
            case Paragraph(text):
                return Words(line(text), paragraph, block)
            case List(items):
                spans = [self._holder(item, partial(_with_blocks, item)) for item in items]
                return Series(spans, lambda some: [replace(block, items=tuple(some))], block)
            case Note(about=label) | Field(label=label):
                inner = every_block(block.blocks)
                is_text = not any(isinstance(one, Figure | InnerFile) for one in inner)
                if len(label) > _LONGEST_REPEATED and is_text:
                    return Words(block.markdown(), paragraph, block)
                return self._holder(block, partial(_with_blocks, block))
            case Figure(alt=alt) if len(alt) > _LONGEST_REPEATED:
                return Series([Span(replace(block, alt="")), Words(alt, paragraph)], list, block)
            case Figure(Page(index), is_page=True) if not self._kind:  # of a TIFF
                span = Span(block)
                span.label = "page", str(block.place.page or index + 1)
                return span
            case InnerFile(blob, document):
                span = Span(block)
                if document:
                    spans = [_Spans(self._is_modest).of_document(document)]
                    span = Series(spans, lambda some: [replace(block, document=some[0])], block)
                span.label, span.tail = ("file", blob.name), 0
                return span
        return Span(block)

    def _table(self, table: Table) -> Span:
        rows = _without_spans(table)
        headers = (tuple(rows[:height]) for height in (header_height(table), 1) if rows[height:])
        header = next((it for it in headers if len(it[-1]) > 1 and self._is_modest(Table(it))), ())

        def cell_span(column: int, cell: Cell | str) -> Span:
            if isinstance(cell, str):
                return Words(cell, lambda text: (column, text), (column, cell))
            return self._holder(cell, lambda blocks: (column, Cell(blocks, fill=cell.fill)))

        def row_span(index: int, row: tuple[Cell | str, ...]) -> Span:
            def join(cells: list[tuple[int, Cell | str]]) -> list[Any]:
                taken = dict(cells)
                return [(index, tuple(taken.get(column, "") for column in range(len(row))))]

            span = Series([cell_span(*cell) for cell in enumerate(row)], join, (index, row))
            span.is_firm = len(row) > 1
            span.tail = span.length if index < len(header) else 0
            return span

        def join(some: list[tuple[int, tuple[Cell | str, ...]]]) -> list[Table]:
            above = header[: some[0][0]]
            return [Table((*above, *(row for _, row in some)), place=table.place)]

        return Series([row_span(*row) for row in enumerate(rows)], join, table)


def _has_content(block: Block) -> bool:
    """Readers may leave empty blocks in, which are no place to start or end a piece."""
    match block:
        case Paragraph(inner) | List(inner) | Note(blocks=inner) | Field(blocks=inner):
            return bool(inner or block.spelling)
    return True


def _with_blocks(holder: Item | Note | Field, blocks: Blocks) -> Item | Note | Field:
    return replace(holder, blocks=blocks)


def _as_it_is(block: Block, text: str) -> Verbatim:
    return Verbatim(text, place=block.place, spelling=text)


def _fences(block: Verbatim) -> tuple[str, str] | None:
    """The file's own lines around its code, if they are short enough to repeat."""
    opening, code, closing = (block.spelling or "").partition(block.text or "\0")
    return (opening, closing) if code and len(opening.strip()) <= _LONGEST_REPEATED else None


def _between(opening: str, closing: str, block: Verbatim, code: str) -> Verbatim:
    lines = code.strip("\n")
    return replace(block, text=code, spelling=f"{opening}{lines}\n{closing}")


def _without_spans(table: Table) -> list[tuple[Cell | str, ...]]:
    """Rows that stand on their own: a short cell that spans several is in each of them."""
    rows = []
    hanging: dict[int, tuple[int, Cell | str]] = {}  # by column: the row it ends before, the cell
    for at, row in enumerate(placed(table)):
        hanging = {column: one for column, one in hanging.items() if one[0] > at}
        cells = {column: cell for column, (_, cell) in hanging.items()}
        for column, cell in row.items():
            cells[column] = cell if isinstance(cell, str) else Cell(cell.blocks, fill=cell.fill)
            if isinstance(cell, Cell) and cell.rows > 1:
                text = Document.of(cell.blocks).markdown()
                hanging[column] = at + cell.rows, text if len(text) <= _LONGEST_REPEATED else ""
        if any(cells.values()):
            rows.append(tuple(cells.get(column, "") for column in range(max(cells) + 1)))
    return rows
