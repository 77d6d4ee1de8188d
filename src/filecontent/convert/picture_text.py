"""A reading with the text of its pictures in their place, for a model that will not see them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from ..data.blob import Blob
from ..data.media_types import names
from ..document import markers
from ..document.doubles import without_doubles
from ..document.model import Figure, Page, Picture
from ..document.reading import Reading
from ..errors import ConversionError, FileError, LimitError, UnsupportedFileError, listed
from ..readers.images.values import ImageLimits
from ..readers.ocr.jobs import Rasters, Subject
from .blobs import naming
from .pdfs import pdf_facts
from .pictures import Shot, rendered
from .reading import needs_vision, reading_for
from .recognising import can_recognise, recognised
from .registered import registered_reader, registered_text

_PICTURES_AT_A_TIME = 32


def can_read_pictures(ocr: bool) -> bool:
    """`ocr` is the caller's switch, which also holds for a reader registered for images."""
    return ocr and (bool(_registered_types()) or can_recognise())


def read_with_pictures(
    blob: Blob, *, ocr: bool = True, only_pages: bool = False, dry: bool = False
) -> Reading:
    """A picture that adds no text stays, as an illustration. With `dry`, nothing is recognised."""
    reading = reading_for(blob, dry=dry)
    figures = [figure for figure in reading.figures if figure.is_page or not only_pages]
    if not _registered_types():  # a reader of the caller's own may describe a chart
        figures = [figure for figure in figures if not figure.is_transcribed]
    if dry and (blob.mime_type or "").startswith("video/") and can_read_pictures(ocr):
        return replace(reading, why=_and(reading.why, "any text in them would be recognised (OCR)"))
    if not figures:
        return reading
    if not can_read_pictures(ocr):
        if _is_only_pictures(blob, reading):
            raise needs_vision(blob, reading.pages or [figure.label for figure in figures], ocr=ocr)
        return reading
    if dry:
        return _planned(reading, figures)
    readers = tuple(map(registered_reader, (names.PNG, names.JPEG)))
    key = ("picture text", blob.mime_type, blob.charset, blob.language, only_pages, readers)
    with naming(blob.name):
        return blob.payload.remember(key, lambda: _with_text(blob, reading, figures))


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
            markers.recognised(part.label) if isinstance(part, Figure) and part in wanted else part
            for part in reading.parts
        ),
        why=_and(reading.why, f"any text would be recognised (OCR) in: {which}"),
        losses=(*reading.losses, f"all but the text of: {which}"),
    )


def _with_text(blob: Blob, reading: Reading, figures: list[Figure]) -> Reading:
    outcomes = dict(zip(figures, _outcomes(blob, figures), strict=True))
    parts: list[str | Figure | Blob] = []
    found: list[str] = []
    unread: list[str] = []
    for before, part in zip(("", *reading.parts), reading.parts, strict=False):
        if not (isinstance(part, Figure) and part in outcomes):
            parts.append(part)
            continue
        outcome = _checked(outcomes[part], part)
        unread += [f"{listed([part.label])}: {note}" for note in outcome.lost]
        if text := _new_text(outcome, part, before):
            parts.append(f"{markers.recognised(part.label)}\n{text}")
            found.append(part.label)
        else:
            parts.append(replace(part, is_page=False))
    if not found and _is_only_pictures(blob, reading):
        raise _nothing_read(blob, figures, list(outcomes.values()), unread)
    why = f"text was recognised (OCR) in: {listed(found)}" if found else ""
    rest = [f"all but the text of: {listed(found)}"] if found else []
    imitates = any(isinstance(part, str) and markers.is_imitated(part) for part in parts)
    return replace(
        reading,
        parts=tuple(parts),
        why=_and(reading.why, why),
        losses=(*reading.losses, *rest, *unread),
        imitates_markers=imitates,
    )


def _outcomes(blob: Blob, figures: list[Figure]) -> Iterable[Reading | FileError]:
    if _registered_types():
        return _by_registered_reader(blob, [figure.picture for figure in figures])
    return recognised(blob, [_subject(blob, figure) for figure in figures])


def _subject(blob: Blob, figure: Figure) -> Subject:
    """Only pixels that no text layer accounts for are recognised."""
    if blob.mime_type == names.PDF and isinstance(figure.picture, Page) and not figure.is_page:
        return Rasters(figure.picture.index)
    return figure.picture


def _and(*reasons: str) -> str:
    return "; ".join(filter(None, reasons))


def _checked(outcome: Reading | FileError, figure: Figure) -> Reading:
    """A picture that cannot be decoded is lost, and does not keep the rest from the model."""
    if isinstance(outcome, Reading):
        return outcome
    if isinstance(outcome, ConversionError) or (figure.is_page and isinstance(outcome, LimitError)):
        raise type(outcome)(outcome.reason) from outcome.__cause__
    return Reading((), (outcome.reason,))


def _new_text(outcome: Reading, figure: Figure, before: str | Figure | Blob) -> str:
    """The picture of a page may repeat the page's own text, which stands just before it."""
    text = "\n".join(part for part in outcome.parts if isinstance(part, str))
    if isinstance(figure.picture, Page) and isinstance(before, str):
        text = without_doubles(text, before.rpartition(f"[{figure.label.capitalize()}]")[2])
    return text.strip()


def _nothing_read(
    blob: Blob, figures: list[Figure], outcomes: list[Reading | FileError], unread: list[str]
) -> FileError:
    if isinstance(first := outcomes[0], FileError):
        return type(first)(first.reason)
    if unread:
        return UnsupportedFileError(
            f"no text could be read: {unread[0]}; or choose a model with vision"
        )
    return needs_vision(blob, [figure.label for figure in figures], ocr=True, was_recognised=True)


def _registered_types() -> frozenset[str]:
    return frozenset(filter(registered_reader, (names.PNG, names.JPEG)))


def _by_registered_reader(blob: Blob, pictures: Sequence[Picture]) -> Iterator[Reading | FileError]:
    limits = ImageLimits(_registered_types())
    for start in range(0, len(pictures), _PICTURES_AT_A_TIME):
        some = pictures[start : start + _PICTURES_AT_A_TIME]
        for image in rendered([Shot(blob, (picture,), limits) for picture in some]):
            if isinstance(image, FileError):
                yield image
                continue
            name = f"picture{names.extension(image.mime_type)}"
            picture = Blob(image.payload, image.mime_type, name, language=blob.language)
            yield Reading((registered_text(picture),))
