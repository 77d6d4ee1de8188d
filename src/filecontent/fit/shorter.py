"""Making a prompt with too many tokens shorter, by the mildest steps that will do."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from ..convert import can_read_pictures
from ..data.media_types import names
from ..data.tokens import Tokens
from ..errors import ConversionError, FileError
from .choose import is_scan
from .context import planned
from .fitting import Fitting, fit
from .forms import Form, Position, Terms, with_members
from .media_tokens import of_image
from .tokens import of_prompt

_GOOD_SIDE = 1568
"""Print is still legible in an image of this size."""

_Change = Callable[[Terms], Terms]


class _Counted(NamedTuple):
    fitting: Fitting
    tokens: Tokens
    excess: int


_Count = Callable[[Fitting], _Counted]


def shortened(fitting: Fitting, room: int, params: Mapping[str, Any]) -> tuple[Fitting, Tokens]:
    """The first fit on the way down that is within `room`, or else the last with every picture."""

    def count(fitting: Fitting) -> _Counted:
        tokens = of_prompt(fitting.turns, params, profile := fitting.terms.profile)
        return _Counted(fitting, tokens, planned(tokens, profile) - room)

    best = count(fitting)
    for step in (_pdfs_as_text, _smaller_images, _scans_as_text):
        for change in step(best.fitting) if best.excess > 0 else ():
            best = min(best, count(_tried(best.fitting, change)), key=lambda it: it.excess)
            if best.excess <= 0:
                break
    if best.excess > 0 and fitting.terms.profile.sees_images:
        bare = _with_fewer_illustrations(best, count)
        best = bare if bare.excess <= 0 else best
    return best.fitting, best.tokens


def _tried(fitting: Fitting, change: _Change) -> Fitting:
    try:
        return fit(fitting.messages, change(fitting.terms))
    except ConversionError:  # which may pass, and must not decide what the model gets
        raise
    except FileError:  # the file has no such form
        return fitting


def _latest_first(fitting: Fitting) -> list[Form]:
    """Providers cache the part of a request that is the same as last time."""
    forms = with_members(fitting.forms)
    return sorted(forms, key=lambda form: (-form.file.message, -form.cost.pages, -form.pages))


def _pdfs_as_text(fitting: Fitting) -> Iterator[_Change]:
    for form in _latest_first(fitting):
        if form.payload and form.file.blob.mime_type == names.PDF:
            yield _converting(form.file.position)


def _converting(position: Position) -> _Change:
    return lambda terms: terms._replace(too_long=terms.too_long | {position})


def _smaller_images(fitting: Fitting) -> Iterator[_Change]:
    made = (image.rendition for images in fitting.images.values() for image in images)
    if any(max(image.width, image.height) > _GOOD_SIDE for image in made):
        yield lambda terms: terms._replace(image_side=_GOOD_SIDE)


def _scans_as_text(fitting: Fitting) -> Iterator[_Change]:
    for form in _latest_first(fitting) if can_read_pictures(fitting.terms.ocr) else ():
        if is_scan(form) and form.file.position not in fitting.terms.recognised:
            yield _recognising(form.file.position)


def _recognising(position: Position) -> _Change:
    return lambda terms: _converting(position)(terms)._replace(
        recognised=terms.recognised | {position}
    )


def _with_fewer_illustrations(best: _Counted, count: _Count) -> _Counted:
    """A PDF with a figure on every page is no shorter as text until some of them are left out."""
    for change in _pdfs_as_text(best.fitting):
        if best.excess > 0:
            best = _without_illustrations(count(_tried(best.fitting, change)), count)
    return _without_illustrations(best, count)


def _without_illustrations(counted: _Counted, count: _Count) -> _Counted:
    while counted.excess > 0:
        fitting, _, excess = counted
        profile = fitting.terms.profile
        allowed = dict(fitting.terms.illustrations)
        for file in (form.file for form in _latest_first(fitting)):
            images = [i for i in fitting.images.get(file.position, ()) if not i.figures[0].is_page]
            while images and excess > 0:
                made = images.pop().rendition
                tokens = of_image(made.width, made.height, file.image_options, profile)
                excess -= planned(tokens, profile)
                allowed[file.position] = sum(len(image.figures) for image in images)
        if allowed == fitting.terms.illustrations:
            break
        counted = count(fit(fitting.messages, fitting.terms._replace(illustrations=allowed)))
    return counted
