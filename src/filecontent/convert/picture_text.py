"""The text in a file's pictures, as blocks that follow them, for a model that will not see them."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING

from .. import limits, workers
from ..data.blob import Blob
from ..data.media_types import names
from ..document import markers
from ..document.losses import Loss
from ..document.model import (
    Block,
    Blocks,
    Document,
    Embedded,
    Field,
    Figure,
    Page,
    Picture,
    Section,
    Verbatim,
)
from ..document.reading import Reading, losses_of
from ..document.walking import mapped
from ..errors import ConversionError, FileError, LimitError, UnsupportedFileError, listed
from ..readers.images.values import ImageLimits
from ..readers.ocr import jobs
from .blobs import logged, naming
from .cache import cached
from .pdfs import pdf_facts
from .pictures import Shot, rendered
from .reading import (
    Wanted,
    blocks_for,
    conversion_key,
    needs_vision,
    reading_for,
    with_inner_files,
)
from .registered import registered_reader, registered_text

if TYPE_CHECKING:
    from ..document.layout.wording import Wording

_PICTURES_AT_A_TIME = 32
_SECONDS_EACH = 30  # a crowded page on a slow core


def can_recognise() -> bool:
    return all(map(find_spec, ("rapidocr", "onnxruntime")))


def can_read_pictures(ocr: bool) -> bool:
    """`ocr` is the caller's switch, which also holds for a reader registered for images."""
    return ocr and (bool(_registered_types()) or can_recognise())


def read_with_pictures(
    blob: Blob, *, ocr: bool = True, only_pages: bool = False, dry: bool = False
) -> Reading:
    """A picture that adds no text stays, as an illustration. With `dry`, nothing is recognised."""
    is_able = can_read_pictures(ocr)
    wanted: Wanted = "blocks for ocr" if is_able and not dry else "text"
    reading = reading_for(blob, dry=dry, wanted=wanted)
    if dry and is_able and (blob.mime_type or "").startswith("video/"):
        return replace(reading, why=_and(reading.why, "any text in them would be recognised (OCR)"))
    if not (figures := _to_read(reading, only_pages)):
        return reading
    if not is_able:
        if _is_only_pictures(blob, reading):
            raise needs_vision(blob, reading.pages or [figure.label for figure in figures], ocr=ocr)
        return reading
    if dry:
        return _planned(reading, figures)

    def written() -> Reading:
        from ..document.markdown import write

        return write(with_picture_text(blob, only_pages=only_pages), limits.MAX_FILE_BYTES)

    return blob.payload.remember(("written", *_key(blob, only_pages)), written)


def with_picture_text(blob: Blob, *, only_pages: bool = False) -> Document:
    """Its blocks, with those of each picture after it. Without a means to read them, as it is."""
    reading = reading_for(blob, wanted="blocks")
    if not (can_read_pictures(True) and (figures := _to_read(reading, only_pages))):
        return blocks_for(blob)
    key, compute = _key(blob, only_pages), partial(_with_text, blob, reading, figures)
    with naming(blob.name):
        document = blob.payload.remember(key, partial(cached, blob, key, compute))
    return with_inner_files(document, reading)


def recognised(blob: Blob, pictures: Sequence[jobs.Subject]) -> list[Document | FileError]:
    """The blocks in each, or why there are none. One without any found no text that it trusts."""
    outcomes = _recognitions(blob, pictures)
    return [one if isinstance(one, FileError) else one.document for one in outcomes]


def recognised_words(blob: Blob, pages: Collection[Page], *, anew: bool) -> dict[Page, Wording]:
    """Of those pages that our own OCR reads. Without `anew`, only of those that it has read."""
    known = _known(blob)
    if _registered_types() or not (known or (anew and can_recognise())):
        return {}
    subjects = {
        figure.picture: _subject(blob, figure)
        for figure in _to_read(reading_for(blob), only_pages=False)
        if isinstance(figure.picture, Page) and figure.picture in pages
    }
    if anew:
        _recognitions(blob, list(subjects.values()))
        known = _known(blob)
    return {page: known[one].wording for page, one in subjects.items() if one in known}


def _known(blob: Blob) -> dict[jobs.Subject, jobs.Recognition]:
    return blob.payload.remember(("recognised", blob.mime_type, blob.charset, blob.language), dict)


def _recognitions(
    blob: Blob, pictures: Sequence[jobs.Subject]
) -> list[jobs.Recognition | FileError]:
    known = _known(blob)
    new = [picture for picture in dict.fromkeys(pictures) if picture not in known]
    work = [
        partial(jobs.recognition, None if isinstance(one, Embedded) else blob, one, blob.language)
        for one in new
    ]
    with naming(blob.name), logged("Recognised the text in", blob) if new else nullcontext():
        outcomes = workers.run_each(work, seconds_each=_SECONDS_EACH, task="Recognising text")
    made = dict(zip(new, outcomes, strict=True))
    known.update({picture: one for picture, one in made.items() if not isinstance(one, FileError)})
    return [made[picture] if picture in made else known[picture] for picture in pictures]


def _key(blob: Blob, only_pages: bool) -> tuple[object, ...]:
    readers = tuple(map(registered_reader, (names.PNG, names.JPEG)))
    return "picture text", *conversion_key(blob), blob.language, only_pages, readers


def _to_read(reading: Reading, only_pages: bool) -> list[Figure]:
    figures = [figure for figure in reading.figures if figure.is_page or not only_pages]
    if _registered_types():  # a reader of the caller's own may describe a chart
        return figures
    return [figure for figure in figures if not figure.is_transcribed]


def _is_only_pictures(blob: Blob, reading: Reading) -> bool:
    if blob.mime_type == names.PDF:
        return len(reading.pages) >= pdf_facts(blob).pages
    if (blob.mime_type or "").startswith("video/"):  # whose times are text too
        texts = (part for part in reading.parts if isinstance(part, str))
        return not any(character.isalpha() for text in texts for character in text)
    return bool(reading.pages)


def _planned(reading: Reading, figures: list[Figure]) -> Reading:
    which, wanted = listed([figure.label for figure in figures]), set(figures)
    return replace(
        reading,
        parts=tuple(
            markers.recognised(markers.caption(part))
            if isinstance(part, Figure) and part in wanted
            else part
            for part in reading.parts
        ),
        why=_and(reading.why, f"any text would be recognised (OCR) in: {which}"),
        losses=(*reading.losses, *all_but_the_text(figures)),
    )


def _with_text(blob: Blob, reading: Reading, figures: list[Figure]) -> Document:
    document, outcomes = blocks_for(blob), list(_outcomes(blob, figures))
    waiting = {
        figure.picture: (figure, _checked(outcome, figure))
        for figure, outcome in zip(figures, outcomes, strict=True)
    }
    unread = [
        replace(loss, what=f"{figure.label}: {loss.what}")
        if figure.place.page is None
        else replace(loss, place=replace(figure.place, box=None))
        for figure, outcome in waiting.values()
        for loss in outcome.lost
    ]
    found: list[Figure] = []

    def followed(section: Section, block: Block) -> Blocks:
        if not (isinstance(block, Figure) and block.picture in waiting):
            return (block,)
        figure, outcome = waiting.pop(block.picture)
        if not (blocks := _new_blocks(outcome, block, section)):
            return (replace(block, is_page=False),)
        found.append(figure)
        return (replace(block, is_recognised=True), *blocks)

    def filled(section: Section) -> Iterator[Block]:
        margins: dict[Block, Blocks] = {}  # equal ones stay equal, and are written once
        for block in section.blocks:
            change = partial(mapped, [block], partial(followed, section))
            if isinstance(block, Field) and block.is_margin:
                yield from margins.setdefault(block, change())
            else:
                yield from change()

    sections = tuple(replace(one, blocks=tuple(filled(one))) for one in document.sections)
    if not found and _is_only_pictures(blob, reading):
        raise _nothing_read(blob, figures, outcomes[0], unread)
    why = f"text was recognised (OCR) in: {listed([one.label for one in found])}" if found else ""
    lost = (*document.lost, *all_but_the_text(found), *unread)
    return Document(sections, lost, _and(document.why, why))


def all_but_the_text(figures: list[Figure]) -> list[Loss]:
    return losses_of(figures, "all but the text of", on_a_page="all but the text of the pictures")


def _outcomes(blob: Blob, figures: list[Figure]) -> Iterable[Document | FileError]:
    if _registered_types():
        return _by_registered_reader(blob, [figure.picture for figure in figures])
    return recognised(blob, [_subject(blob, figure) for figure in figures])


def _subject(blob: Blob, figure: Figure) -> jobs.Subject:
    """Only pixels that no text layer accounts for are recognised."""
    if blob.mime_type == names.PDF and isinstance(figure.picture, Page) and not figure.is_page:
        return jobs.Rasters(figure.picture.index)
    return figure.picture


def _and(*reasons: str) -> str:
    return "; ".join(filter(None, reasons))


def _checked(outcome: Document | FileError, figure: Figure) -> Document:
    """A picture that cannot be decoded is lost, and does not keep the rest from the model."""
    if isinstance(outcome, Document):
        return outcome
    if isinstance(outcome, ConversionError) or (figure.is_page and isinstance(outcome, LimitError)):
        raise outcome.retold(outcome.reason, None) from outcome.__cause__
    return Document.of([], [Loss("pictures", outcome.reason)])


def _new_blocks(outcome: Document, figure: Figure, section: Section) -> Blocks:
    """The picture of a page may repeat the page's own text. Only there is a box one on the page."""
    from ..document.doubles import without_doubles

    if not isinstance(figure.picture, Page):
        return mapped(outcome.blocks, lambda block: [replace(block, place=figure.place)])
    return mapped(
        without_doubles(outcome.blocks, section.blocks),
        lambda block: [replace(block, place=replace(figure.place, box=block.place.box))],
    )


def _nothing_read(
    blob: Blob, figures: list[Figure], first: Document | FileError, unread: list[Loss]
) -> FileError:
    if isinstance(first, FileError):
        return first.retold(first.reason, None)
    if unread:
        return UnsupportedFileError(
            f"no text could be read: {unread[0]}; or choose a model with vision"
        )
    return needs_vision(blob, [figure.label for figure in figures], ocr=True, was_recognised=True)


def _registered_types() -> frozenset[str]:
    return frozenset(filter(registered_reader, (names.PNG, names.JPEG)))


def _by_registered_reader(
    blob: Blob, pictures: Sequence[Picture]
) -> Iterator[Document | FileError]:
    accepted = ImageLimits(_registered_types())
    for start in range(0, len(pictures), _PICTURES_AT_A_TIME):
        some = pictures[start : start + _PICTURES_AT_A_TIME]
        for image in rendered([Shot(blob, (picture,), accepted) for picture in some]):
            if isinstance(image, FileError):
                yield image
                continue
            name = f"picture{names.extension(image.mime_type)}"
            picture = Blob(image.payload, image.mime_type, name, language=blob.language)
            text = registered_text(picture).strip()
            yield Document.of([Verbatim(text)] if text else [])
