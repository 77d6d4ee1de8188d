"""Dropping the colours that only decorate. Those that set words or cells apart stay."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain, groupby

from .colours import SIGNALS, Position, telling_cells
from .model import (
    COLOUR_STYLES,
    Block,
    Blocks,
    Cell,
    Document,
    Field,
    Heading,
    Link,
    List,
    Note,
    NoteMark,
    Paragraph,
    Styled,
    Table,
    Text,
)
from .walking import every_block

_Mark = tuple[str, str]
"""A style and its colour."""
_Marks = frozenset[_Mark]

_TEXT_BLOCKS = Paragraph, Heading
_ANY_FILL = "fill", ""
_BODY_SHARE = 0.75
_LONGEST_TITLE = 80
_ITEM_OR_SENTENCE = re.compile(r"\(?[a-zA-Z][.)]\s.*|[-•*>].*|.*[.!?。]", re.DOTALL)
_CODE_SIGN = re.compile(r"[{}<>;=_\[\]]|\w\(")


def without_decoration(document: Document) -> Document:
    """A reader marks every colour that it meets, and then passes its document through here."""
    sizes: Counter[_Mark] = Counter()
    total = sum(_measure_blocks(section.blocks, sizes) for section in document.sections)
    if not sizes:
        return document
    of_body = frozenset(mark for mark, size in sizes.items() if size > total * _BODY_SHARE)
    sections = (replace(one, blocks=_blocks(one.blocks, of_body)) for one in document.sections)
    return replace(document, sections=tuple(sections))


def uncoloured(text: Text) -> Text:
    return _kept(text, lambda run: False)


def _measure_blocks(blocks: Blocks, sizes: Counter[_Mark]) -> int:
    """How many characters they have. Those under each colour are added to `sizes`."""
    total = 0
    for block in blocks:
        if isinstance(block, _TEXT_BLOCKS):
            total += _measure(block.text, sizes)
        elif isinstance(block, List):
            total += sum(_measure_blocks(item.blocks, sizes) for item in block.items)
        elif isinstance(block, Table):
            for cell in chain.from_iterable(block.cells):
                total += len(cell) if isinstance(cell, str) else _measure_blocks(cell.blocks, sizes)
                if isinstance(cell, Cell) and cell.fill:
                    sizes[_ANY_FILL] = 0
        elif isinstance(block, Note | Field):
            total += _measure_blocks(block.blocks, sizes)
    return total


def _measure(text: Text, sizes: Counter[_Mark]) -> int:
    if isinstance(text, str):
        return len(text)
    if isinstance(text, tuple):
        return sum([len(run) if isinstance(run, str) else _measure(run, sizes) for run in text])
    size = 0 if isinstance(text, NoteMark) else _measure(text.text, sizes)
    if isinstance(text, Styled) and text.style in COLOUR_STYLES:
        sizes[text.style, text.colour] += size
    return size


def _blocks(blocks: Blocks, dropped: _Marks, is_running: bool = True) -> Blocks:
    """Only running text has titles and listings: an item or a cell has none."""
    made: list[Block] = []
    for has_marks, group in groupby(blocks, key=_has_marks):
        some = list(group)
        if not has_marks:
            made += (_holder(block, dropped) for block in some)
            continue
        texts = [block for block in some if isinstance(block, _TEXT_BLOCKS)]
        unwanted = dropped | _of_syntax(texts)
        for block in texts:
            is_answer = bool(made) and _is_question(made[-1])
            made.append(_text_block(block, unwanted, is_running and not is_answer))
    return tuple(made)


def _is_question(block: Block) -> bool:
    return "".join(words for words, _ in _all_pieces((block,))).rstrip().endswith(("?", "？"))


def _has_marks(block: Block) -> bool:
    if not isinstance(block, _TEXT_BLOCKS) or isinstance(block.text, str):
        return False
    return any(marks for _, marks in _pieces(block.text))


def _holder(block: Block, dropped: _Marks) -> Block:
    match block:
        case List(items):
            changed = (replace(one, blocks=_blocks(one.blocks, dropped, False)) for one in items)
            return replace(block, items=tuple(changed))
        case Table():
            return _table(block, dropped)
        case Field(is_margin=True):
            every = {mark for _, marks in _all_pieces(block.blocks) for mark in marks}
            return replace(block, blocks=_blocks(block.blocks, dropped | every | {_ANY_FILL}))
        case Note() | Field():
            return replace(block, blocks=_blocks(block.blocks, dropped))
    return block


def _text_block(block: Paragraph | Heading, dropped: _Marks, is_running: bool) -> Block:
    pieces = list(_pieces(block.text))
    words = "".join(words for words, _ in pieces).strip()
    whole = _colour_of_all(pieces)
    is_title = is_running and len(words) < _LONGEST_TITLE and not _ITEM_OR_SENTENCE.fullmatch(words)

    def is_telling(run: Styled) -> bool:
        own = "".join(words for words, _ in _pieces(run.text)).strip()
        if (run.style, run.colour) in dropped:
            return False
        if run.style == "highlighted":
            return True
        if isinstance(block, Heading):
            return not whole and run.colour == "red"
        is_label = own.endswith(":") and own != words and words.startswith(own)
        return run.colour in SIGNALS or not (is_label or (is_title and whole))

    return replace(block, text=_kept(block.text, is_telling))


def _of_syntax(blocks: list[Paragraph | Heading]) -> _Marks:
    """The colours of paragraphs that follow one another, if those are code."""
    pieces = [piece for block in blocks for piece in _pieces(block.text)]
    marks = frozenset(mark for _, some in pieces for mark in some if mark[0] == "coloured")
    if len(marks) < 2 or len(pieces) < 8:
        return frozenset()
    words = "".join(words for words, _ in pieces)
    return marks if len(_CODE_SIGN.findall(words)) > max(len(words) / 40, 3) else frozenset()


def _table(table: Table, dropped: _Marks) -> Table:
    fills: dict[Position, str] = {}
    inks: dict[Position, str] = {}
    written: set[Position] = set()
    marked: set[Position] = set()  # with colours in them, or with blocks that may have fills
    for row, cells in enumerate(table.cells):
        for column, cell in enumerate(cells):
            at = row, column
            pieces = [(cell, ())] if isinstance(cell, str) else list(_all_pieces(cell.blocks))
            if any(words.strip() for words, _ in pieces):
                written.add(at)
            if isinstance(cell, str):
                continue
            if cell.fill:
                fills[at] = cell.fill
            if any(marks for _, marks in pieces) or any(
                not isinstance(block, Paragraph) for block in cell.blocks
            ):
                marked.add(at)
                if ink := _colour_of_all(pieces):
                    inks[at] = ink
    if not fills and not marked:
        return table
    is_frame = all(len(cells) < 2 for cells in table.cells)
    has_fills = fills and not is_frame and _ANY_FILL not in dropped
    kept_fills = telling_cells(fills, written) if has_fills else {}
    kept_inks = telling_cells(inks, written) if inks else {}

    def changed(at: Position, cell: Cell | str) -> Cell | str:
        if isinstance(cell, str) or (at not in fills and at not in marked):
            return cell
        fill, ink = kept_fills.get(at, ""), inks.get(at, "")
        is_plain = ink and not is_frame and (at not in kept_inks or fill.endswith(ink))
        unwanted = dropped | {("coloured", ink)} if is_plain else dropped
        unwanted |= {("highlighted", cell.fill.rpartition(" ")[2])}  # editors set both
        blocks = _blocks(cell.blocks, unwanted, is_frame) if at in marked else cell.blocks
        return Cell(blocks, cell.columns, cell.rows, fill)

    rows = (
        tuple(changed((row, column), cell) for column, cell in enumerate(cells))
        for row, cells in enumerate(table.cells)
    )
    return replace(table, cells=tuple(rows))


def _colour_of_all(pieces: Iterable[tuple[str, tuple[_Mark, ...]]]) -> str:
    colours = {dict(marks).get("coloured", "") for words, marks in pieces if words.strip()}
    return colours.pop() if len(colours) == 1 else ""


def _all_pieces(blocks: Blocks) -> Iterator[tuple[str, tuple[_Mark, ...]]]:
    for block in blocks:
        for one in (block,) if isinstance(block, Paragraph) else every_block((block,)):
            if isinstance(one, _TEXT_BLOCKS):
                yield from _pieces(one.text)


def _pieces(text: Text, marks: tuple[_Mark, ...] = ()) -> Iterator[tuple[str, tuple[_Mark, ...]]]:
    """Each stretch of words, with the colours that lie on it."""
    for run in text if isinstance(text, tuple) else (text,):
        if isinstance(run, str):
            yield run, marks
        elif isinstance(run, tuple):
            yield from _pieces(run, marks)
        elif isinstance(run, Styled) and run.style in COLOUR_STYLES:
            yield from _pieces(run.text, (*marks, (run.style, run.colour)))
        elif not isinstance(run, NoteMark):
            yield from _pieces(run.text, marks)


def _kept(text: Text, is_telling: Callable[[Styled], bool]) -> Text:
    """The colour of a link, of code or of a deletion only says that it is one."""
    if isinstance(text, str | NoteMark):
        return text
    if isinstance(text, tuple):
        return tuple(_kept(run, is_telling) for run in text)
    if isinstance(text, Link) or text.style in ("code", "deleted", "hidden"):
        inner = _kept(text.text, lambda run: run.style == "highlighted" and is_telling(run))
        return replace(text, text=inner)
    inner = _kept(text.text, is_telling)
    is_dropped = text.style in COLOUR_STYLES and (
        not is_telling(text) or (text.style == "coloured" and _is_link(inner))
    )
    return inner if is_dropped else Styled(text.style, inner, text.colour)


def _is_link(text: Text) -> bool:
    if isinstance(text, tuple):
        return len(text) == 1 and _is_link(text[0])
    return isinstance(text, Link) or (
        isinstance(text, str) and text.lstrip().startswith(("http://", "https://", "www."))
    )
