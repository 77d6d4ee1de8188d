"""Sharing a request's bytes among more photos than it holds, before any is encoded.

A photo's own size tells what it would take. Whatever this leaves too large, a reduction shrinks.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import groupby

from ..convert import Shot
from ..data.media_types import names
from ..errors import FileError
from ..readers.images.values import Rendition
from .forms import File, Terms

GOOD_IMAGE_BYTES = 400_000
"""An image keeps all that a model can see of it at this size."""
LEAST_IMAGE_BYTES = 30_000
"""An image stays usable at this size."""
_PHOTO_TYPES = (names.JPEG, names.HEIC, names.HEIF)
_WELL_UNDER = 0.8

_Outcomes = list[Rendition | FileError]


def within_budget(
    shots: list[Shot], files: Sequence[File], terms: Terms, make: Callable[[list[Shot]], _Outcomes]
) -> _Outcomes:
    """What `make` gives for the shots, each of which is of the file beside it."""
    if terms.upload and names.JPEG in terms.profile.upload_types:
        return make(shots)
    sizes = {
        at: file.blob.payload.size
        for at, file in enumerate(files)
        if file.blob.mime_type in _PHOTO_TYPES
    }
    if not (caps := _caps(sizes, files, terms)):
        return make(shots)
    outcomes = make([_capped(shot, caps.get(at)) for at, shot in enumerate(shots)])
    # Photos that turn out to need little leave their share to the others.
    small = {
        at: made.payload.size
        for at, cap in caps.items()
        if isinstance(made := outcomes[at], Rendition) and made.payload.size < _WELL_UNDER * cap
    }
    wider = _caps(sizes | small, files, terms)
    again = [
        at
        for at, cap in caps.items()
        if at not in small and (at not in wider or cap < _WELL_UNDER * wider[at])
    ]
    remade = make([_capped(shots[at], wider.get(at)) for at in again])
    for at, outcome in zip(again, remade, strict=True):
        outcomes[at] = outcome
    return outcomes


def _caps(sizes: Mapping[int, int], files: Sequence[File], terms: Terms) -> dict[int, int]:
    """Messages give way to one another only if not all photos can be good.

    Until then the latest gives way first, since providers cache what is the same as last time.
    """
    if terms.profile.max_request_bytes is None:
        return {}
    room = terms.profile.max_request_bytes * 3 // 4
    if (cap := _share(list(sizes.values()), room)) and cap < GOOD_IMAGE_BYTES:
        return dict.fromkeys(sizes, cap)
    caps: dict[int, int] = {}
    for _, group in groupby(sizes, lambda at: files[at].message):
        own = list(group)
        if cap := _share([sizes[at] for at in own], room):
            caps |= dict.fromkeys(own, cap)
    return caps


def _share(sizes: list[int], room: int) -> int | None:
    """The largest cap that brings them within `room`; None if they need none."""
    if sum(sizes) <= room:
        return None
    cap = LEAST_IMAGE_BYTES
    while sum(min(size, next_cap(cap)) for size in sizes) <= room:
        cap = next_cap(cap)
    return cap


def next_cap(cap: int) -> int:
    """Caps come from a fixed ladder, so that the next turn mostly arrives at the same one."""
    return cap * 11 // 10


def _capped(shot: Shot, cap: int | None) -> Shot:
    if cap is None or cap >= (shot.limits.max_bytes or cap + 1):
        return shot
    return replace(shot, limits=replace(shot.limits, max_bytes=cap))
