"""The `read` tool: as much of a stretch as fits, and where to go on."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from ..data.cost import Cost
from ..document.cutting import Piece, piece_at
from ..document.losses import Loss, sentences
from ..document.markers import enclosed
from ..document.model import Document, Grid, InnerFile
from ..document.places import Place
from ..document.walking import located, mapped
from ..errors import ContextLengthError, InvalidInputError
from . import look
from .collection import Collection
from .opening import inner_files, opened
from .results import Result
from .rows import area_of, bounds, numbered, shared
from .stretches import Stretch, stretch_of, without_offset
from .wording import clipped, size_of

_LONGEST_LABEL = 100


def result(collection: Collection, file: str, at: str | None, size: int) -> Result:
    wanted, offset = without_offset(at)
    stretch = stretch_of(opened(collection, file), wanted)
    path, for_notes = stretch.of.path, size // 12 + 150
    room = size - for_notes - size_of(_go_on(stretch, 10**12)) - _LONGEST_LABEL - len(' at=""')

    def cost_of(document: Document) -> Cost:
        taken = size_of(enclosed(_text(document), path))
        return Cost(taken, taken)

    try:
        piece, end = piece_at(stretch.document, cost_of, Cost(*[max(room, 1)] * 2), offset or 0)
    except ContextLengthError:
        raise InvalidInputError("The names leave no room for text: give a shorter at.") from None
    places = tuple(dict.fromkeys(_places(piece.document, stretch.of.document, path, stretch.rows)))
    text = enclosed(_text(piece.document), path, _label(piece, places))
    ending = _go_on(stretch, end) if end else "That is all of it."
    if not end and (stretch.at or offset):
        ending = f"That is the end of {'what was asked for' if stretch.at else 'the file'}."
    lost = "; ".join(sentences(one for one in stretch.of.document.lost if _is_at(one, places)))
    notes = [
        stretch.note,
        look.hint(stretch.of, piece.document),
        lost and f"Not in this text: {lost}.",
    ]
    notes = [note for note in notes if note]
    left, said = size - size_of(f"{text}\n{ending}"), []
    for count, note in enumerate(notes):
        said.append(clipped(note, left // (len(notes) - count) - 1))
        left -= size_of(said[-1]) + 1
    cut = _cut_pages(piece.document, stretch.of.document)
    return Result("\n".join([text, *said, ending]), places, cut_pages=cut)


def _cut_pages(some: Document, whole: Document) -> frozenset[int]:
    originals = {section.location: section for section in whole.sections}
    return frozenset(
        int(at.name)
        for section in some.sections
        if (at := section.location) and at.kind in ("page", "slide") and originals[at] != section
    )


def _go_on(stretch: Stretch, offset: int) -> str:
    return f"There is more: read again with {stretch.going_on(offset)}."


def _text(document: Document) -> str:
    return _with_numbers(document).markdown().strip("\n")


def _with_numbers(document: Document) -> Document:
    sections = (
        replace(
            section,
            blocks=mapped(
                section.blocks,
                lambda block: (
                    [replace(block, document=_with_numbers(block.document))]
                    if isinstance(block, InnerFile) and block.document
                    else numbered(block)
                ),
            ),
        )
        for section in document.sections
    )
    return replace(document, sections=tuple(sections))


def _places(some: Document, whole: Document, path: str, rows: range | None) -> Iterator[Place]:
    """A page that is all there has one place. Of any other, each block has its own."""
    originals = {section.location: section for section in whole.sections}
    inner: dict[str, InnerFile] = {}
    for section in some.sections:
        location = section.location
        is_page = location and location.kind in ("page", "slide") and originals[location] == section
        if is_page or (location and not section.blocks):
            yield located(Place(path), location)
        for block in section.blocks:
            if isinstance(block, InnerFile):
                inner = inner or dict(inner_files(path, whole))
                name = f"{path}/{block.blob.name}"
                if block.document:
                    alike = name in inner and inner[name].blob is block.blob
                    original = inner[name].document if alike else None
                    yield from _places(block.document, original or block.document, name, None)
            elif isinstance(block, Grid) and rows and block.place.cells:
                shown, columns = bounds(block.place.cells)
                if asked := shared(shown, rows):
                    yield replace(block.place, cells=area_of(asked, columns))
            elif not is_page:
                yield block.place


def _label(piece: Piece, places: tuple[Place, ...]) -> str:
    """Such as "page 3 to page 5". Where there are no pages, the headings above."""
    spelled = [text for place in places if (text := str(replace(place, file=None)))]
    label = " to ".join(dict.fromkeys(spelled[:1] + spelled[-1:])) or " > ".join(piece.headings)
    plain = "".join(c for c in label if c.isprintable()).translate(str.maketrans('"<>', "'‹›"))
    return clipped(plain, _LONGEST_LABEL)


def _is_at(loss: Loss, places: tuple[Place, ...]) -> bool:
    at = loss.place
    return loss.kind == "files" or any(
        at.file in (None, one.file)
        and at.page in (None, one.page)
        and at.sheet in (None, one.sheet)
        for one in places
    )
