"""Making a body that is too large smaller, by the mildest steps that will do."""

from __future__ import annotations

from contextlib import suppress
from functools import partial
from itertools import accumulate, groupby

from ..convert import can_read, can_read_pictures
from ..data.cost import Cost
from ..errors import DoesNotFitError, FileError, UnsupportedFileError, byte_size
from .choose import converted, is_scan
from .fitting import Fitting, fit, fit_as_pictures
from .forms import Form, Terms, with_members
from .photos import GOOD_IMAGE_BYTES, LEAST_IMAGE_BYTES, next_cap

_USUAL_IMAGE_BYTES = 150_000


def smaller(fitting: Fitting, size: int) -> Fitting:
    """The next fit to try, after one whose body has `size` bytes.

    The latest message gives way first, since providers cache the part of a request that is the
    same as last time. A step goes as far as should be enough, since each costs a fit.
    """
    terms = fitting.terms
    limit = terms.profile.max_request_bytes or 0
    excess = (size - limit) * 3 // 4 + 1  # in raw bytes
    forms = list(with_members(fitting.forms))[::-1]
    natives = [f for f in forms if f.payload and f.cost.size and can_read(f.file.blob.mime_type)]
    heavy = partial(_heavy, terms, page=_USUAL_IMAGE_BYTES, illustration=_USUAL_IMAGE_BYTES)
    # The latest message whose documents can free enough is as far back as the first step goes.
    for message, group in groupby(natives, lambda form: form.file.message):
        if _total(own := list(group)) >= excess and _total(own := heavy(own)) >= excess:
            since = [form for form in forms if form.file.message >= message]
            shrunk = _shrink(fitting, since, excess, GOOD_IMAGE_BYTES)
            if step := shrunk or _convert(fitting, own, excess):
                return step
    if step := (
        _shrink(fitting, forms, excess, GOOD_IMAGE_BYTES)
        or _convert(fitting, heavy(natives), excess)
        or _shrink(fitting, forms, excess, LEAST_IMAGE_BYTES)
        or _convert(fitting, heavy(natives, page=LEAST_IMAGE_BYTES, illustration=0), excess)
        or _leave_out_illustrations(fitting, forms, excess)
        or _recognise(fitting, forms)
    ):
        return step
    files = (form.file for form in fitting.forms)
    largest = max(files, key=lambda file: file.blob.payload.size, default=None)
    raise DoesNotFitError(
        f"the request is {byte_size(size)} in its smallest form, and this model takes "
        f"{byte_size(limit)}{terms.upload_hint(largest) if largest else ''}. Send fewer "
        "files or pages (select_pages), start a new conversation, or choose another model",
        largest.name if largest else None,
    )


def _shrink(fitting: Fitting, forms: list[Form], excess: int, floor: int) -> Fitting | None:
    """Cap each message's images in turn, at the largest size that saves `excess`."""
    terms = fitting.terms
    caps = dict(terms.image_bytes)
    for message, group in groupby(forms, lambda form: form.file.message):
        made = (image.rendition for f in group for image in fitting.images.get(f.file.position, ()))
        sizes = [r.payload.size for r in made if not terms.uploads(r.mime_type, r.payload.size)]
        largest = min(max(sizes, default=0), caps.get(message, 2**62))
        if excess <= 0 or largest <= floor:
            continue
        cap = floor
        while (higher := next_cap(cap)) < largest and _saved(sizes, higher) >= excess:
            cap = higher
        caps[message] = cap
        # Encoders end below a cap, often by half: the next step can ask for more.
        excess -= sum(size - cap // 2 for size in sizes if size > cap)
    if caps == terms.image_bytes:
        return None
    return fit(fitting.messages, terms._replace(image_bytes=caps))


def _heavy(terms: Terms, forms: list[Form], page: int, illustration: int) -> list[Form]:
    """Those that are smaller once converted, if their pictures take so many bytes each."""
    heavy = []
    for native in forms:
        with suppress(FileError):  # then it has no other form
            form = converted(native.file, terms._replace(dry=True), Cost())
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
            return fit_as_pictures(fitting.messages, terms)
    return None


def _recognise(fitting: Fitting, forms: list[Form]) -> Fitting | None:
    """The largest scan that is not text yet, as text."""
    terms = fitting.terms
    left = (form for form in forms if form.file.position not in terms.recognised)
    scans = (form.file for form in left if is_scan(form))
    if can_read_pictures(terms.ocr) and (
        scan := max(scans, key=lambda file: file.blob.payload.size, default=None)
    ):
        terms = terms._replace(
            too_heavy=terms.too_heavy | {scan.position},
            recognised=terms.recognised | {scan.position},
        )
        with suppress(UnsupportedFileError):  # its pages hold no text
            return fit(fitting.messages, terms)
    return None


def _leave_out_illustrations(fitting: Fitting, forms: list[Form], excess: int) -> Fitting | None:
    allowed = dict(fitting.terms.illustrations)
    for position in (form.file.position for form in forms):
        images = [
            image for image in fitting.images.get(position, ()) if not image.figures[0].is_page
        ]
        while images and excess > 0:
            excess -= images.pop().rendition.payload.size
            allowed[position] = sum(len(image.figures) for image in images)
    if allowed == fitting.terms.illustrations:
        return None
    return fit(fitting.messages, fitting.terms._replace(illustrations=allowed))


def _total(forms: list[Form]) -> int:
    return sum(form.cost.size for form in forms)


def _saved(sizes: list[int], cap: int) -> int:
    return sum(size - cap for size in sizes if size > cap)
