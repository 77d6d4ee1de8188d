"""`split`: whether a file fits, and if not, its parts under their names."""

from __future__ import annotations

from copy import deepcopy

from ..convert import blob_of, naming
from ..data.cost import Cost
from ..errors import ContextLengthError, DoesNotFitError, InvalidInputError, InvalidTypeError
from ..fit import Profile, checked_messages
from ..fit.forms import File
from ..fit.options import options_of
from ..fit.room import Room
from ..fit.tokens import of_parts
from ..messages.files import FileContent
from ..request import FittedRequest, resolve_profile
from ..sources.paths import check_size
from .cutting import Cutter
from .forms import best_form, load_of, native_pieces, script_for
from .naming import told_apart
from .pieces import Piece, pieces_of
from .scripting import Converted

_QUESTION = "What does this file say?"
_LEAST_TOKENS = 16
_ROUGHNESS = 1.25
"""By how much the sum over a text's pieces may be above the count for the whole."""


def split(
    file: FileContent,
    model: str,
    *,
    profile: Profile | str | None = None,
    max_tokens: int | None = None,
    ocr: bool = True,
) -> list[FileContent]:
    """The file in as few parts as fit `model`, each with room for a question and the reply.

    A file that fits comes back as `[file]`.

    Args:
        profile: What the model accepts, as for `prepare`.
        max_tokens: A cap on each part's tokens, below what the context allows.
        ocr: Whether the text in pictures may be recognised, as for `prepare`.
    """
    if isinstance(max_tokens, bool) or not isinstance(max_tokens, int | None):
        raise InvalidTypeError(f"max_tokens must be an int, not {type(max_tokens).__name__}.")
    if max_tokens is not None and max_tokens < 1:
        raise InvalidInputError(f"max_tokens must be above 0, not {max_tokens}.")
    profile = resolve_profile(profile, model)
    blob = blob_of(file)
    check_size(blob.payload.size, blob.name)
    source = File(blob, options_of(file, profile), 0, (0,))
    # Without what the API has no spelling for.
    profile = FittedRequest(checked_messages("?"), model, profile, {}).fitting.terms.profile
    whole = Room.of(profile, max_tokens, has_margin=False, ocr=ocr)
    room = Room.of(profile, max_tokens, has_margin=True, ocr=ocr).inside(blob)
    with naming(blob.name):
        form = best_form(source, whole)
        if form.payload and load_of(form, whole).is_within(whole.most):
            return [file]
        if room.most.tokens < _LEAST_TOKENS or room.most.size < _LEAST_TOKENS:
            raise ContextLengthError(
                "beside its name, a question and the reply, a part has no room for any of it. "
                "Raise max_tokens, or choose a larger model"
            )
        pieces: list[Piece] = []
        for found in native_pieces(form, room) if form.payload else [Converted(form)]:
            if isinstance(found, Piece):
                pieces.append(found)
                continue
            script = script_for(found, room)
            cutter = Cutter(script, room.around(script.text))
            if found.is_whole and _fits(file, model, whole, cutter.load):
                return [file]
            pieces += pieces_of(script, cutter, blob.mime_type)
    names = told_apart(blob.name, [piece.place for piece in pieces])
    return [
        FileContent.from_payload(piece.payload, piece.mime_type, name or None, deepcopy(file.extra))
        for piece, name in zip(pieces, names, strict=True)
    ] or [file]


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
