"""`split`: whether a file fits, and if not, its parts under their names."""

from __future__ import annotations

import os
from copy import deepcopy

from ..convert import blob_of, naming, reading_for
from ..convert.cache import Folder, caching
from ..data.cost import Cost
from ..errors import ContextLengthError, DoesNotFitError, InvalidInputError, InvalidTypeError
from ..fit import Profile, checked_messages
from ..fit.fitting import options_of
from ..fit.forms import File, Form, with_members
from ..fit.room import Room
from ..fit.tokens import of_parts
from ..messages.files import FileContent
from ..readers.registry import family_of
from ..request import FittedRequest, resolve_profile
from ..sources.paths import check_size
from .converting import Conversion, best_form
from .long_text import long_text_parts
from .naming import told_apart
from .native import Part, load_of, native_parts

_QUESTION = "What does this file say?"
_LEAST_TOKENS = 16
_ROUGHNESS = 1.25
"""By how much the sum over a text's pieces may be above the count for the whole."""


def split(
    file: FileContent | str | os.PathLike[str],
    model: str,
    *,
    profile: Profile | str | None = None,
    max_tokens: int | None = None,
    ocr: bool = True,
    cache: Folder | None = None,
) -> list[FileContent]:
    """The file in as few parts as fit `model`, each with room for a question and the reply.

    A file that fits comes back as `[file]`.

    Args:
        file: A file, or the path of one.
        profile: What the model accepts, as for `prepare`.
        max_tokens: A cap on each part's tokens, below what the context allows.
        ocr: Whether the text in pictures may be recognised, as for `prepare`.
        cache: A folder that keeps conversions.
    """
    if isinstance(max_tokens, bool) or not isinstance(max_tokens, int | None):
        raise InvalidTypeError(f"max_tokens must be an int, not {type(max_tokens).__name__}.")
    if max_tokens is not None and max_tokens < 1:
        raise InvalidInputError(f"max_tokens must be above 0, not {max_tokens}.")
    profile = resolve_profile(profile, model)
    if isinstance(file, str | os.PathLike):
        file = FileContent.from_file_path(file)
    blob = blob_of(file)
    check_size(blob.payload.size, blob.name)
    source = File(blob, options_of(file, profile), 0, (0,))
    # Without what the API has no spelling for.
    profile = FittedRequest(checked_messages("?"), model, profile, {}).fitting.terms.profile
    whole = Room.of(profile, max_tokens, has_margin=False, ocr=ocr)
    room = Room.of(profile, max_tokens, has_margin=True, ocr=ocr).inside(blob)
    with caching(cache), naming(blob.name):
        parts = long_text_parts(source, room) or _parts(file, source, model, whole, room)
    for part in parts:
        part.payload.was_locked = blob.payload.was_locked
    names = told_apart(blob.name, [part.place for part in parts])
    return [
        FileContent.from_payload(part.payload, part.mime_type, name or None, deepcopy(file.extra))
        for part, name in zip(parts, names, strict=True)
    ] or [file]


def _parts(file: FileContent, source: File, model: str, whole: Room, room: Room) -> list[Part]:
    """Empty if it fits as it is. `whole` is the room for that, and `room` for each part."""
    blob = source.blob
    if family_of(blob.mime_type) == "sheets" and blob.mime_type not in room.profile.types:
        reading_for(blob, wanted="blocks")  # or it is read for its text, and again for its rows
    form = best_form(source, whole)
    if form.payload and load_of(form, whole).is_within(whole.most):
        return []
    if room.most.tokens < _LEAST_TOKENS or room.most.size < _LEAST_TOKENS:
        raise ContextLengthError(
            "beside its name, a question and the reply, a part has no room for any of it. "
            "Raise max_tokens, or choose a larger model"
        )
    parts: list[Part] = []
    for found in native_parts(source, room) if form.payload else [slice(None)]:
        if isinstance(found, Part):
            parts.append(found)
            continue
        is_whole, has_insets = found == slice(None), _has_insets(form)
        if is_whole and not has_insets and _fits(file, model, whole, _of_text(form, whole)):
            return []
        conversion = Conversion(form, room, found)
        cost = is_whole and has_insets and conversion.cost_of(conversion.document)
        if cost and _fits(file, model, whole, cost):
            return []
        parts += conversion.parts()
    return parts


def _has_insets(form: Form) -> bool:
    """Pictures, or files that go as they are. Only its document tells what those take."""
    return any(one.payload or one.figures for one in with_members([form]))


def _of_text(form: Form, room: Room) -> Cost:
    """Its start is enough to tell that a long text does not fit."""
    cost = Cost()
    for text in (t for one in with_members([form]) for t in one.parts if isinstance(t, str)):
        if (cost := cost.plus(room.of_text(text))).tokens > room.most.tokens * 2:
            break
    return cost


def _fits(file: FileContent, model: str, room: Room, converted: Cost) -> bool:
    """Whether it goes in one request, with all the pictures that its parts would show."""
    rough = converted._replace(tokens=int(converted.tokens / _ROUGHNESS), size=0)
    if not rough.is_within(room.most):
        return False
    messages = checked_messages([file, _QUESTION])
    try:
        request = FittedRequest(messages, model, room.profile, {"ocr": room.ocr})
    except DoesNotFitError:
        return False
    tokens = room.counted(of_parts(request.fitting.contents[0], room.profile))
    return request.report[0].images >= converted.images and tokens <= room.most.tokens
