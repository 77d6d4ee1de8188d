"""Making a request smaller: one list of reductions, the mildest first, and one loop over it.

The latest message gives way first, since providers cache the part of a request that is the same
as last time. A step goes as far as should be enough, since each costs a fit.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import accumulate, groupby
from typing import Any, Literal, NamedTuple

from ..convert import can_read, can_read_pictures, way_to_recognise
from ..data.cost import Cost
from ..data.media_types import names
from ..document.losses import LossKind
from ..errors import ConversionError, FileError, UnsupportedFileError
from ..messages.chat_message import ChatMessage
from ..readers.images.values import Rendition
from .choose import choose, converted, is_scan
from .fitting import Fitting, arranged
from .forms import File, Form, Terms, with_members
from .media_tokens import of_image
from .overflow import Overflow, too_large
from .photos import GOOD_IMAGE_BYTES, LEAST_IMAGE_BYTES, next_cap
from .room import UNLIMITED, Room, planned, room_for_prompt
from .tokens import at_a_glance, of_prompt
from .turns import Turn

_USUAL_IMAGE_BYTES = 150_000
_GOOD_SIDE = 1568
"""Print is still legible in an image of this size."""

Resource = Literal["images", "tokens", "size"]
"""A field of `Cost`."""
Measure = Callable[[Fitting], tuple[Fitting, int]]
"""The fit, once it is within the limits that come before this one, and its excess."""


class Trial(NamedTuple):
    """A fit, and by how much it passes one limit."""

    fitting: Fitting
    excess: int
    measure: Measure

    def of(self, fitting: Fitting) -> Trial:
        """The trial of another fit against the same limit."""
        return Trial(*self.measure(fitting), self.measure)


class Reduction(NamedTuple):
    frees: Resource
    loses: LossKind | None
    """What it may cost the model, beyond what any conversion or image leaves out."""
    step: Callable[[Trial], Fitting | None]
    """A smaller fit, or None if this way gives none."""


def fit(
    messages: Sequence[ChatMessage],
    terms: Terms,
    size_of: Callable[[list[Turn]], int],
    model: str,
    params: Mapping[str, Any],
    aim: int | None = None,
) -> Fitting:
    """The most faithful fit that the model has room for, or else one that it may have room for.

    Args:
        size_of: The bytes of the body. Its last call is with the turns of the result.
        aim: A lower count of tokens to fit to, after a provider's refusal.
    """
    profile, room = terms.profile, room_for_prompt(terms.profile, params)
    most = Room.whole(profile, aim or room, ocr=terms.ocr).most

    def tokens(fitting: Fitting) -> tuple[Fitting, int]:
        count = planned(of_prompt(fitting.turns, params, profile), profile)
        return fitting, count - most.tokens

    def size(fitting: Fitting) -> tuple[Fitting, int]:
        if most.tokens < UNLIMITED and at_a_glance(fitting.turns, params, profile) > most.tokens:
            fitting, excess, _ = _reduced(fitting, "tokens", tokens)
            if room is not None and most.tokens + excess > room:
                count = of_prompt(fitting.turns, params, profile)
                # A server that counts for itself is trusted with any prompt that may fit.
                if (count.least if profile.refuses_overflow else count.most) > room:
                    raise Overflow(model, fitting, params).foreseen(count)
        return fitting, size_of(fitting.turns) - most.size

    fitting, excess, _ = _reduced(_within_counts(messages, terms), "size", size)
    if excess > 0:
        raise too_large(fitting, most.size + excess, most.size)
    return fitting


def _reduced(
    fitting: Fitting, resource: Resource, measure: Measure, may_lose: bool = True
) -> Trial:
    """After each step the mildest is tried again, as a harsher one may have made room for it."""
    trial = Trial(*measure(fitting), measure)
    while trial.excess > 0:
        for frees, loses, step in REDUCTIONS:
            if frees == resource and (may_lose or not loses) and (smaller := step(trial)):
                trial = trial.of(smaller)
                break
        else:
            break
    return trial


def _within_counts(messages: Sequence[ChatMessage], terms: Terms, may_lose: bool = True) -> Fitting:
    def images(fitting: Fitting) -> tuple[Fitting, int]:
        return fitting, fitting.refusal is not None

    fitting = arranged(messages, terms)
    if fitting.refusal:
        fitting = _reduced(fitting, "images", images, may_lose).fitting
    if fitting.refusal:
        raise fitting.refusal
    return fitting


def _with(fitting: Fitting, **changes: Any) -> Fitting:
    return _within_counts(fitting.messages, fitting.terms._replace(**changes))


# Fewer images


def _scans_first(trial: Trial) -> Fitting | None:
    """The longest scans get the model's own reader of PDFs, so that fewer pages become images."""
    messages, terms = trial.fitting.messages, trial.fitting.terms
    return None if terms.scans_first else arranged(messages, terms._replace(scans_first=True))


def _fewer_pdf_pages(trial: Trial) -> Fitting | None:
    """A PDF that goes as text leaves its pages' share to the images."""
    messages, terms = trial.fitting.messages, trial.fitting.terms
    pages = sum(form.cost.pages for form in trial.fitting.forms)
    if not (pages and terms.profile.pages_count_as_images):
        return None
    return arranged(messages, terms._replace(fewer_pages=pages - 1))


def _longest_scan_as_text(trial: Trial) -> Fitting | None:
    messages, refusal = trial.fitting.messages, trial.fitting.refusal
    terms = trial.fitting.terms._replace(fewer_pages=None)
    forms = with_members(choose(trial.fitting.files, terms))
    if not (refusal and (scans := [f for f in forms if f.pages and not f.is_one_image])):
        return None
    if not can_read_pictures(terms.ocr):
        raise refusal.retold(refusal.reason + way_to_recognise(terms.ocr), refusal.name)
    longest = max(reversed(scans), key=lambda form: form.pages).file
    terms = terms._replace(recognised=terms.recognised | {longest.position}, scans_first=False)
    try:
        converted(longest, terms, Cost())
    except UnsupportedFileError:  # its pages hold no text
        return None
    return arranged(messages, terms)


# Fewer tokens


def _pdfs_as_text(trial: Trial) -> Fitting | None:
    return _shortest(trial, _native_pdfs(trial.fitting), _as_text)


def _fewer_pixels(trial: Trial) -> Fitting | None:
    made = (image.rendition for images in trial.fitting.images.values() for image in images)
    if not any(max(image.width, image.height) > _GOOD_SIDE for image in made):
        return None
    shorter = trial.of(_tried(trial.fitting, image_side=_GOOD_SIDE))
    return shorter.fitting if shorter.excess < trial.excess else None


def _scans_as_text(trial: Trial) -> Fitting | None:
    terms = trial.fitting.terms
    forms = _latest_first(trial.fitting) if can_read_pictures(terms.ocr) else ()
    scans = (f.file for f in forms if f.file.position not in terms.recognised and is_scan(f))
    return _shortest(trial, scans, partial(_as_text, recognised=True))


def _illustrations_for_tokens(trial: Trial) -> Fitting | None:
    """Only if that is enough. A PDF with a figure on every page is no shorter as text without."""
    profile = trial.fitting.terms.profile

    def tokens(file: File, image: Rendition) -> int:
        return planned(of_image(image.width, image.height, file.image_options, profile), profile)

    def bare(trial: Trial) -> Trial:
        while fewer := _fewer_illustrations(trial, _latest_first(trial.fitting), tokens):
            trial = trial.of(fewer)
        return trial

    if not profile.sees_images:
        return None
    for file in _native_pdfs(trial.fitting):
        if trial.excess > 0:
            trial = bare(trial.of(_as_text(trial.fitting, file)))
    trial = bare(trial)
    return trial.fitting if trial.excess <= 0 else None


def _shortest(
    trial: Trial, files: Iterable[File], change: Callable[[Fitting, File], Fitting]
) -> Fitting | None:
    """Change one file after another, until that is enough. Only changes that help are kept."""
    best = trial
    for file in files:
        best = min(best, trial.of(change(best.fitting, file)), key=lambda it: it.excess)
        if best.excess <= 0:
            break
    return None if best is trial else best.fitting


def _as_text(fitting: Fitting, file: File, recognised: bool = False) -> Fitting:
    terms, own = fitting.terms, {file.position}
    scans = terms.recognised | own if recognised else terms.recognised
    return _tried(fitting, too_long=terms.too_long | own, recognised=scans)


def _tried(fitting: Fitting, **changes: Any) -> Fitting:
    try:
        return _with(fitting, **changes)
    except ConversionError:  # which may pass, and must not decide what the model gets
        raise
    except FileError:  # the file has no such form
        return fitting


def _latest_first(fitting: Fitting) -> list[Form]:
    forms = with_members(fitting.forms)
    return sorted(forms, key=lambda form: (-form.file.message, -form.cost.pages, -form.pages))


def _native_pdfs(fitting: Fitting) -> list[File]:
    forms = _latest_first(fitting)
    return [form.file for form in forms if form.payload and form.file.blob.mime_type == names.PDF]


def _fewer_illustrations(
    trial: Trial, forms: list[Form], frees: Callable[[File, Rendition], int]
) -> Fitting | None:
    fitting, excess, _ = trial
    allowed = dict(fitting.terms.illustrations)
    for file in (form.file for form in forms):
        images = [it for it in fitting.images.get(file.position, ()) if not it.figures[0].is_page]
        while images and excess > 0:
            excess -= frees(file, images.pop().rendition)
            allowed[file.position] = sum(len(image.figures) for image in images)
    return None if allowed == fitting.terms.illustrations else _with(fitting, illustrations=allowed)


# Fewer bytes


def _latest_message_lighter(trial: Trial) -> Fitting | None:
    """The latest message whose documents can free enough is as far back as this goes."""
    fitting, excess = trial.fitting, _raw_excess(trial)
    for message, group in groupby(_convertible(fitting), lambda form: form.file.message):
        if _total(own := list(group)) < excess or _total(own := _heavy(fitting, own)) < excess:
            continue
        if step := _lighter_images(trial, since=message) or _convert(fitting, own, excess):
            return step
    return None


def _lighter_images(trial: Trial, floor: int = GOOD_IMAGE_BYTES, since: int = 0) -> Fitting | None:
    """Cap each message's images in turn, at the largest size that saves enough."""
    fitting, terms, excess = trial.fitting, trial.fitting.terms, _raw_excess(trial)
    caps = dict(terms.image_bytes)
    for message, group in groupby(_backwards(fitting), lambda form: form.file.message):
        made = (image.rendition for f in group for image in fitting.images.get(f.file.position, ()))
        sizes = [r.payload.size for r in made if not terms.uploads(r.mime_type, r.payload.size)]
        largest = min(max(sizes, default=0), caps.get(message, UNLIMITED))
        if excess <= 0 or largest <= floor or message < since:
            continue
        cap = floor
        while (higher := next_cap(cap)) < largest and _saved(sizes, higher) >= excess:
            cap = higher
        caps[message] = cap
        # Encoders end below a cap, often by half: the next step can ask for more.
        excess -= sum(size - cap // 2 for size in sizes if size > cap)
    return None if caps == terms.image_bytes else _with(fitting, image_bytes=caps)


def _documents_as_text(trial: Trial, **image_bytes: int) -> Fitting | None:
    heavy = _heavy(trial.fitting, _convertible(trial.fitting), **image_bytes)
    return _convert(trial.fitting, heavy, _raw_excess(trial))


def _illustrations_for_bytes(trial: Trial) -> Fitting | None:
    forms = _backwards(trial.fitting)
    return _fewer_illustrations(trial, forms, lambda _, image: image.payload.base64_size)


def _largest_scan_as_text(trial: Trial) -> Fitting | None:
    fitting, terms = trial.fitting, trial.fitting.terms
    left = (form for form in _backwards(fitting) if form.file.position not in terms.recognised)
    scans = (form.file for form in left if is_scan(form))
    if can_read_pictures(terms.ocr) and (
        scan := max(scans, key=lambda file: file.blob.payload.size, default=None)
    ):
        own = {scan.position}
        with suppress(UnsupportedFileError):  # its pages hold no text
            return _with(
                fitting, too_heavy=terms.too_heavy | own, recognised=terms.recognised | own
            )
    return None


def _heavy(
    fitting: Fitting,
    forms: list[Form],
    page: int = _USUAL_IMAGE_BYTES,
    illustration: int = _USUAL_IMAGE_BYTES,
) -> list[Form]:
    """Those that are smaller once converted, if their pictures take so many bytes each."""
    heavy, terms = [], fitting.terms._replace(dry=True)
    for native in forms:
        with suppress(FileError):  # then it has no other form
            form = converted(native.file, terms, Cost())
            images = sum(page if figure.is_page else illustration for figure in form.figures)
            if form.cost.size + images * terms.profile.sees_images < native.cost.size:
                heavy.append(native)
    return heavy


def _convert(fitting: Fitting, heavy: list[Form], excess: int) -> Fitting | None:
    """Convert as few as hold `excess`: the latest that is enough, or else the largest."""
    enough = [form for form in heavy if form.cost.size >= excess]
    ranked = enough + sorted((f for f in heavy if f.cost.size < excess), key=lambda f: -f.cost.size)
    freed = accumulate((form.cost.size for form in ranked), initial=0)
    fewest = [form for form, before in zip(ranked, freed, strict=False) if before < excess]
    # A long scan may become more images than the model takes. One at a time leaves it out.
    for batch in [fewest, *([form] for form in ranked)] if ranked else []:
        too_heavy = fitting.terms.too_heavy.union(form.file.position for form in batch)
        # The room that this frees may spare the images.
        terms = fitting.terms._replace(too_heavy=too_heavy, image_bytes={})
        with suppress(FileError):
            return _within_counts(fitting.messages, terms, may_lose=False)
    return None


def _backwards(fitting: Fitting) -> list[Form]:
    return list(with_members(fitting.forms))[::-1]


def _convertible(fitting: Fitting) -> list[Form]:
    natives = (form for form in _backwards(fitting) if form.payload and form.cost.size)
    return [form for form in natives if can_read(form.file.blob.mime_type)]


def _raw_excess(trial: Trial) -> int:
    """In bytes before base64."""
    return trial.excess * 3 // 4 + 1


def _total(forms: list[Form]) -> int:
    return sum(form.cost.size for form in forms)


def _saved(sizes: list[int], cap: int) -> int:
    return sum(size - cap for size in sizes if size > cap)


REDUCTIONS = (
    Reduction("images", None, _scans_first),
    Reduction("images", None, _fewer_pdf_pages),
    Reduction("images", "pictures", _longest_scan_as_text),
    Reduction("tokens", None, _pdfs_as_text),
    Reduction("tokens", "detail", _fewer_pixels),
    Reduction("tokens", "pictures", _scans_as_text),
    Reduction("tokens", "pictures", _illustrations_for_tokens),
    Reduction("size", None, _latest_message_lighter),
    Reduction("size", None, _lighter_images),
    Reduction("size", None, _documents_as_text),
    Reduction("size", "detail", partial(_lighter_images, floor=LEAST_IMAGE_BYTES)),
    Reduction(
        "size", "detail", partial(_documents_as_text, page=LEAST_IMAGE_BYTES, illustration=0)
    ),
    Reduction("size", "pictures", _illustrations_for_bytes),
    Reduction("size", "pictures", _largest_scan_as_text),
)
