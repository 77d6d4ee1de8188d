"""Files as text and pictures: one module per family of formats, each loaded when first needed."""

from __future__ import annotations

from collections.abc import Callable

from ..content import FileContent, ImageContent
from ..errors import FileError, LimitError, UnsupportedFileError
from ..media_types import names
from ..payload import Payload
from . import markers
from .dispatch import family_of, read, reading_errors
from .reading import Picture, Reading, Source

__all__ = [
    "Picture",
    "Reading",
    "Source",
    "family_of",
    "markers",
    "needs_vision",
    "read",
    "reading_errors",
    "select_pages",
    "source_of",
    "thumbnail",
    "to_text",
    "unlock",
]


def source_of(file: FileContent | ImageContent) -> Source:
    """The file with its true type, whatever type it states."""
    name = file.filename or "" if isinstance(file, FileContent) else ""
    with reading_errors(Source(file.payload, file.mime_type, name)):
        return Source.of(file.payload, name, file.mime_type)


def to_text(file: FileContent) -> str:
    """All of a file's text, as a text-only model would get it. Markers stand for pictures."""
    return _text_of(source_of(file))


def _text_of(source: Source) -> str:
    reading = read(source)
    pages = reading.pages
    if pages and len(pages) >= _page_count(source, len(pages)):
        raise needs_vision(source, pages)
    return "\n".join(_text_of_part(part, source) for part in reading.parts)


def needs_vision(source: Source, pages: list[str]) -> UnsupportedFileError:
    """The error for a file whose `pages` are only pictures."""
    what, way_out = "it is an image, with no text to read", ""
    if family_of(source.mime_type) != "images":
        listed = ", ".join(pages[:3]) + (f" and {len(pages) - 3} more" if len(pages) > 3 else "")
        what = f"it has scanned pages or images with no text to read ({listed})"
    if source.mime_type == names.PDF:
        way_out = ", or leave them out with select_pages (--pages)"
    return UnsupportedFileError(f"{what}; choose a model with vision{way_out}", source.name)


def _page_count(source: Source, pictured: int) -> int:
    if source.mime_type != names.PDF:
        return pictured
    from .pdfium import page_count

    return page_count(source)


def _text_of_part(part: str | Picture | Source, parent: Source) -> str:
    if isinstance(part, str):
        return part
    if isinstance(part, Picture):
        return markers.picture(part.label, is_shown=False)
    try:
        text = _text_of(part)
    except LimitError as error:
        raise LimitError(f"{part.name}: {error.reason}", parent.name) from None
    except FileError as error:
        return markers.unread(part.name, error.reason)
    opening, closing = markers.of_file(part, read(part).parts)
    return f"{opening}\n{text}\n{closing}"


def select_pages(file: FileContent, pages: str) -> FileContent:
    """A new PDF with only these pages, such as "1-5,9" or "10-"."""
    from . import pdf

    return _changed_pdf(file, "select pages of", lambda source: pdf.select_pages(source, pages))


def unlock(file: FileContent, password: str) -> FileContent:
    """A copy of a PDF that opens without a password."""
    from . import pdf

    return _changed_pdf(file, "unlock", lambda source: pdf.unlock(source, password))


def _changed_pdf(file: FileContent, action: str, change: Callable[[Source], bytes]) -> FileContent:
    source = source_of(file)
    with reading_errors(source):
        if source.mime_type != names.PDF:
            kind = source.mime_type or "of an unknown type"
            raise UnsupportedFileError(f"can only {action} a PDF, and this is {kind}")
        payload = Payload(change(source))
    return FileContent.from_payload(payload, names.PDF, file.filename, dict(file.extra))


def thumbnail(file: FileContent | ImageContent, size: tuple[int, int]) -> FileContent:
    """An image, or a PDF's first page, as a PNG or JPEG within `size` (width, height)."""
    from . import images, pdf
    from .images import ImageLimits

    source = source_of(file)
    with reading_errors(source):
        image = pdf.render_page(source, 0) if source.mime_type == names.PDF else source
        facts = images.facts(image)
        scale = min(size[0] / facts.width, size[1] / facts.height)
        side = max(1, int(max(facts.width, facts.height) * scale))
        small = images.fit(image, ImageLimits(frozenset({names.PNG, names.JPEG}), max_side=side))
    return FileContent.from_payload(small.payload, small.mime_type, source.name or None)
