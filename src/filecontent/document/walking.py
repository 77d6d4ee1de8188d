"""Going through blocks, and those inside them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from .model import Block, Blocks, Cell, Field, List, Location, Note, Table
from .places import Place


def every_block(blocks: Iterable[Block]) -> Iterator[Block]:
    """Each before those inside it. It does not enter inner files."""
    for block in blocks:
        yield block
        match block:
            case List(items):
                yield from every_block(one for item in items for one in item.blocks)
            case Table(cells):
                filled = (cell for row in cells for cell in row if isinstance(cell, Cell))
                yield from every_block(one for cell in filled for one in cell.blocks)
            case Note() | Field():
                yield from every_block(block.blocks)


def mapped(blocks: Iterable[Block], change: Callable[[Block], Iterable[Block]]) -> Blocks:
    """With what `change` gives in place of each block, at any depth, in reading order."""
    return tuple(new for block in blocks for new in change(_with_inner(block, change)))


def _with_inner(block: Block, change: Callable[[Block], Iterable[Block]]) -> Block:
    match block:
        case List(items):
            changed = (replace(item, blocks=mapped(item.blocks, change)) for item in items)
            return replace(block, items=tuple(changed))
        case Table(cells):
            rows = (
                tuple(
                    one if isinstance(one, str) else replace(one, blocks=mapped(one.blocks, change))
                    for one in row
                )
                for row in cells
            )
            return replace(block, cells=tuple(rows))
        case Note() | Field():
            return replace(block, blocks=mapped(block.blocks, change))
    return block


def located(place: Place, section: Location | None) -> Place:
    """With the page or the sheet of its section, unless it has its own."""
    if section and section.kind in ("page", "slide") and place.page is None:
        return replace(place, page=int(section.name), is_slide=section.kind == "slide")
    if section and section.kind == "sheet" and place.sheet is None:
        return replace(place, sheet=section.name)
    return place
