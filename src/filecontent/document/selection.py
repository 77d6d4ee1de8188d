"""Some of a document's pages, slides or sheets."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from .losses import Loss
from .model import Block, Document, Field, Location, Section
from .page_lists import indices

_KINDS = ("page", "slide", "sheet")


def pages_of(document: Document) -> list[Location]:
    """Its pages, its slides or its sheets."""
    found = (section.location for section in document.sections)
    paged = [at for at in dict.fromkeys(found) if at and at.kind in _KINDS]
    return [at for at in paged if at.kind == paged[0].kind]


def selected(document: Document, wanted: str) -> Document:
    """With those of a list like "1-5,9", in its order, and with all that belongs to none of them.

    That is such as the text of the slides' layouts, or a database's schema. It must have pages.
    """
    pages = pages_of(document)
    kind = pages[0].kind
    sheets = [page.name for page in pages if kind == "sheet"]
    numbers = range(1, len(pages) + 1) if sheets else [int(page.name) for page in pages]
    chosen = [pages[at] for at in indices(wanted, numbers, kind, sheets)]
    rank: dict[Location | None, int] = {page: at for at, page in enumerate(chosen)}
    left_out = set(pages).difference(chosen)
    first = next(at for at, one in enumerate(document.sections) if one.location == pages[0])
    later: list[Section] = [s for s in document.sections[first:] if s.location not in left_out]
    later.sort(key=lambda section: rank.get(section.location, len(rank)))
    kept = [*document.sections[:first], *later]
    if kind == "slide":
        shown = partial(_shown_on, {int(page.name) for page in chosen})
        kept = [s if s.location else replace(s, blocks=tuple(map(shown, s.blocks))) for s in kept]
    names = {page.name for page in left_out}

    def is_kept(loss: Loss) -> bool:
        at = loss.place.sheet if sheets else loss.place.page
        return at is None or bool(loss.inside) or str(at) not in names

    lost = tuple(filter(is_kept, document.lost))
    return replace(document, sections=tuple(kept), lost=lost)


def _shown_on(slides: set[int], block: Block) -> Block:
    """Of the layouts' text, what these slides show: another's "in millions" would mislead."""
    if not (isinstance(block, Field) and len(block.shown_on) == len(block.blocks)):
        return block
    kept = [at for at, on in enumerate(block.shown_on) if not on or slides.intersection(on)]
    blocks = tuple(block.blocks[at] for at in kept)
    return replace(block, blocks=blocks, shown_on=tuple(block.shown_on[at] for at in kept))
