"""Fitting a whole history: each file's form, then the images, then the turns."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ..convert import blob_of, can_read_pictures, way_to_recognise
from ..data.cost import Cost
from ..errors import DoesNotFitError, UnsupportedFileError
from ..messages.chat_message import ChatMessage, ChatRole
from ..messages.parts import Attachment
from ..sources.paths import check_size
from .choose import choose, converted
from .content import content_for
from .conversation import turns_of
from .forms import File, Form, Terms, with_members
from .options import options_of
from .pictures import Images, images_of
from .turns import Media, Turn, TurnText


class Fitting(NamedTuple):
    """A history within every limit but the size of the body, which only its spelling shows."""

    messages: Sequence[ChatMessage]
    terms: Terms
    attachments: list[Attachment]
    forms: list[Form]
    """One for each attachment."""
    images: Images
    contents: list[list[TurnText | Media]]
    """What stands in the turns for each attachment."""
    turns: list[Turn]


def fit(messages: Sequence[ChatMessage], terms: Terms) -> Fitting:
    """Where scans have more pages than the model takes images, the longest go as text."""
    while True:
        try:
            return fit_as_pictures(messages, terms)
        except DoesNotFitError as error:
            forms = with_members(choose(_files(messages, terms), terms._replace(scans_first=True)))
            scans = [form for form in forms if form.pages and not form.is_one_image]
            if not scans:
                raise
            if not can_read_pictures(terms.ocr):
                reason = error.reason + way_to_recognise(terms.ocr)
                raise DoesNotFitError(reason, error.name) from None
            longest = max(reversed(scans), key=lambda form: form.pages).file
            terms = terms._replace(recognised=terms.recognised | {longest.position})
            try:
                converted(longest, terms, Cost())
            except UnsupportedFileError:  # its pages hold no text
                raise error from None


def _files(messages: Sequence[ChatMessage], terms: Terms) -> list[File]:
    found = [(at, part) for at, message in enumerate(messages) for part in message.attachments()]
    files = [
        File(blob_of(attachment), options_of(attachment, terms.profile), at, (origin,))
        for origin, (at, attachment) in enumerate(found)
    ]
    for file in files:
        check_size(file.blob.payload.size, file.name)
    return files


def fit_as_pictures(messages: Sequence[ChatMessage], terms: Terms) -> Fitting:
    """It turns to OCR for no more scans than `terms` name."""
    files = _files(messages, terms)
    forms: list[Form] = []
    try:
        forms = choose(files, terms)
        images = images_of(forms, terms, messages)
    except DoesNotFitError:  # a scan's pages may be too many as images
        if not terms.scans_first:
            return fit_as_pictures(messages, terms._replace(scans_first=True))
        pages = sum(form.cost.pages for form in forms)
        if not (pages and terms.profile.pages_count_as_images):
            raise
        # A PDF that goes as text leaves its pages' share to the images.
        return fit_as_pictures(
            messages, terms._replace(profile=terms.profile.replace(max_pages=pages - 1))
        )
    contents = [content_for(form, images, terms) for form in forms]
    turns = turns_of(messages, iter(contents), terms.profile)
    if terms.profile.needs_user_first:
        _open_with_user(turns)
    attachments = [part for message in messages for part in message.attachments()]
    return Fitting(messages, terms, attachments, forms, images, contents, turns)


def _open_with_user(turns: list[Turn]) -> None:
    first = next((at for at, turn in enumerate(turns) if turn.role is not ChatRole.SYSTEM), 0)
    if turns[first].role is ChatRole.ASSISTANT:
        turns.insert(first, Turn(ChatRole.USER, [TurnText("[The conversation begins]")]))
