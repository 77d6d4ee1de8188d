"""What stands in the conversation in place of a file."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from ..convert import pdf_facts
from ..data.media_types import names
from ..data.payload import Payload
from ..document import markers
from ..readers.images.values import Rendition
from ..readers.pdf.facts import page_numbers
from .forms import File, Form, Terms
from .pictures import Images
from .turns import Media, TurnText

_PENDING_ID = "-" * 96
"""Stands for an upload's id until there is one. No real id is longer."""


def content_for(form: Form, images: Images, terms: Terms) -> list[TurnText | Media]:
    file = form.file
    if whole := _whole(form, images, terms):
        return [*_page_numbers(form), whole]
    if form.is_citable:
        pieces = list(_inside(form, images, terms))
        text = _on_lines([piece for piece in pieces if isinstance(piece, str)])
        label = [TurnText(markers.label(file.name))] if "title" in file.options else []
        media = [piece for piece in pieces if isinstance(piece, Media)]
        return [*label, TurnText(text, file.options, document=file.name), *media]
    content: list[TurnText | Media] = []
    for kind, run in groupby(_marked(form, images, terms), type):
        alike: list[Any] = list(run)
        content += [TurnText(_on_lines(alike))] if kind is str else alike
    content[-1].options = file.options
    return content


def _page_numbers(form: Form) -> list[TurnText]:
    """A model counts the pages of what it gets from 1, so a selection needs a word before it."""
    blob = form.file.blob
    numbers: Sequence[int] = ()
    if blob.mime_type == names.PDF and form.payload is not None:
        numbers = page_numbers(blob.payload.data, pdf_facts(blob).pages)
    elif blob.mime_type == names.TIFF:
        numbers = [figure.place.page for figure in form.figures if figure.place.page]
    is_counted = all(number == at for at, number in enumerate(numbers, 1))
    return [] if is_counted else [TurnText(markers.original_pages(numbers))]


def _on_lines(texts: list[str]) -> list[str]:
    return [piece for text in texts for piece in ("\n", text)][1:]


def _whole(form: Form, images: Images, terms: Terms) -> Media | None:
    """The file as one piece of media under its own name, if it goes as that."""
    file = form.file
    if form.payload is not None:
        file = file._replace(blob=form.transcoding) if form.transcoding else file
        media = _media(form.payload, str(file.blob.mime_type), file, terms, is_whole=True)
        media.pages = form.cost.pages
        return media
    if form.is_one_image and file.position in images:
        return _image(images[file.position][0].rendition, file, terms, is_whole=True)
    return None


def _marked(form: Form, images: Images, terms: Terms) -> list[str | Media]:
    opening, closing = form.markers
    return [opening, *_inside(form, images, terms), closing]


def _inside(form: Form, images: Images, terms: Terms) -> Iterator[str | Media]:
    image_of = {f: image for image in images.get(form.file.position, ()) for f in image.figures}
    for part in form.parts:
        if isinstance(part, str):
            yield part
        elif isinstance(part, Form):
            whole = _whole(part, images, terms)
            yield from [whole] if whole else _marked(part, images, terms)
        else:
            yield markers.picture(markers.caption(part), is_shown=part in image_of)
            if (image := image_of.get(part)) and part is image.figures[-1]:
                if len(image.figures) > 1:
                    yield f"[The next image holds the last {len(image.figures)} pictures]"
                yield _image(image.rendition, form.file, terms, is_whole=False)


def _image(made: Rendition, file: File, terms: Terms, *, is_whole: bool) -> Media:
    media = _media(made.payload, made.mime_type, file, terms, is_whole=is_whole)
    media.pixels = (made.width, made.height) if made.width else None
    return media


def _media(payload: Payload, kind: str, file: File, terms: Terms, *, is_whole: bool) -> Media:
    name, options = (file.blob.name, file.options) if is_whole else ("", file.image_options)
    file_id = _PENDING_ID if terms.uploads(kind, payload.size) else None
    return Media(payload, kind, name, options, file.origin, file_id)
