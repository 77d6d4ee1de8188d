"""Making a body that is too large smaller, by the mildest steps that will do."""

from __future__ import annotations

from contextlib import suppress
from itertools import accumulate, groupby

from ..convert import can_read
from ..errors import DoesNotFitError, FileError, byte_size
from .choose import converted
from .fitting import Fitting, fit
from .forms import Cost, Form, with_members
from .pictures import Images, images_of

# An image keeps all that a model can see of it in the first size, and stays usable in the second.
_GOOD_IMAGE_BYTES = 400_000
_LEAST_IMAGE_BYTES = 30_000
_USUAL_IMAGE_BYTES = 150_000


def smaller(fitting: Fitting, size: int) -> Fitting:
    """The next fit to try, after one whose body has `size` bytes.

    The latest message gives way first, since providers cache the part of a request that is the
    same as last time. A step goes as far as should be enough, since each costs a fit.
    """
    limit = fitting.terms.profile.max_request_bytes or 0
    excess = (size - limit) * 3 // 4 + 1  # in raw bytes
    forms = list(with_members(fitting.forms))[::-1]
    groups = [list(group) for _, group in groupby(forms, lambda form: form.file.message)]
    # The latest message whose documents can free enough is as far back as the first step goes.
    for at, group in enumerate(groups):
        if _total(_natives(group)) >= excess and _total(heavy := _heavy(fitting, group)) >= excess:
            shrunk = _shrink(fitting, groups[: at + 1], excess, _GOOD_IMAGE_BYTES)
            if step := shrunk or _convert(fitting, heavy, excess):
                return step
    if step := (
        _shrink(fitting, groups, excess, _GOOD_IMAGE_BYTES)
        or _convert(fitting, _heavy(fitting, forms), excess)
        or _convert(fitting, _heavy(fitting, forms, _GOOD_IMAGE_BYTES), excess)
        or _shrink(fitting, groups, excess, _LEAST_IMAGE_BYTES)
        or _convert(fitting, _heavy(fitting, forms, _LEAST_IMAGE_BYTES), excess)
        or _leave_out_illustrations(fitting, forms, excess)
    ):
        return step
    files = (form.file for form in fitting.forms)
    largest = max(files, key=lambda file: file.blob.payload.size, default=None)
    raise DoesNotFitError(
        f"the request is {byte_size(size)} in its smallest form, and this model takes "
        f"{byte_size(limit)}{fitting.terms.upload_hint(largest) if largest else ''}. Send fewer "
        "files or pages (select_pages), start a new conversation, or choose another model",
        largest.name if largest else None,
    )


def _shrink(fitting: Fitting, groups: list[list[Form]], excess: int, floor: int) -> Fitting | None:
    """Cap each message's images in turn, at the largest size that saves `excess`."""
    terms = fitting.terms
    caps = dict(terms.image_bytes)
    for group in groups:
        sizes, message = _inline_sizes(fitting, fitting.images, group), group[0].file.message
        largest = min(max(sizes, default=0), caps.get(message, 2**62))
        if excess <= 0 or largest <= floor:
            continue
        # Caps come from a fixed ladder, so that the next turn mostly arrives at the same one.
        cap = floor
        while (higher := cap * 11 // 10) < largest and _saved(sizes, higher) >= excess:
            cap = higher
        caps[message] = cap
        # Encoders end below a cap, often by half: the next step can ask for more.
        excess -= sum(size - cap // 2 for size in sizes if size > cap)
    if caps == terms.image_bytes:
        return None
    return fit(fitting.messages, terms._replace(image_bytes=caps))


def _natives(forms: list[Form]) -> list[Form]:
    inline = (form for form in forms if form.payload is not None and form.cost.size)
    return [form for form in inline if can_read(form.file.blob.mime_type)]


def _heavy(fitting: Fitting, forms: list[Form], floor: int | None = None) -> list[Form]:
    """Those that are smaller once converted, which a scan often is not.

    With a `floor` for their size the images are made; without, their size is guessed.
    """
    terms, heavy = fitting.terms, []
    for native in _natives(forms):
        with suppress(FileError):  # a long scan, say, becomes more images than the model takes
            form = converted(native.file, terms, Cost())
            if floor is None:
                in_images = len(form.figures) * _USUAL_IMAGE_BYTES * terms.profile.sees_images
            elif floor == _LEAST_IMAGE_BYTES and not any(f.is_page for f in form.figures):
                in_images = 0  # illustrations can still be left out
            else:
                images = images_of([form], terms._replace(image_bytes={}), fitting.messages)
                in_images = sum(min(n, floor) for n in _inline_sizes(fitting, images, [form]))
            heavy += [native] if form.cost.size + in_images < native.cost.size else []
    return heavy


def _convert(fitting: Fitting, heavy: list[Form], excess: int) -> Fitting | None:
    """Convert as few as hold `excess`: the latest that is enough, or else the largest."""
    enough = [form for form in heavy if form.cost.size >= excess]
    ranked = enough + sorted((f for f in heavy if f.cost.size < excess), key=lambda f: -f.cost.size)
    freed = accumulate((form.cost.size for form in ranked), initial=0)
    fewest = [form for form, before in zip(ranked, freed, strict=False) if before < excess]
    # Together they may pass a count that one alone does not.
    for batch in [fewest] * (len(fewest) > 1) + [[form] for form in ranked]:
        too_heavy = fitting.terms.too_heavy.union(form.file.place for form in batch)
        with suppress(FileError):  # the room that this frees may spare images their caps
            return fit(
                fitting.messages, fitting.terms._replace(too_heavy=too_heavy, image_bytes={})
            )
    return None


def _leave_out_illustrations(fitting: Fitting, forms: list[Form], excess: int) -> Fitting | None:
    allowed = dict(fitting.terms.illustrations)
    for place in (form.file.place for form in forms):
        images = [image for image in fitting.images.get(place, ()) if not image.figures[0].is_page]
        while images and excess > 0:
            excess -= images.pop().rendition.payload.size
            allowed[place] = sum(len(image.figures) for image in images)
    if allowed == fitting.terms.illustrations:
        return None
    return fit(fitting.messages, fitting.terms._replace(illustrations=allowed))


def _inline_sizes(fitting: Fitting, images: Images, forms: list[Form]) -> list[int]:
    made = (image.rendition for form in forms for image in images.get(form.file.place, ()))
    return [r.payload.size for r in made if not fitting.terms.uploads(r.mime_type, r.payload.size)]


def _total(forms: list[Form]) -> int:
    return sum(form.cost.size for form in forms)


def _saved(sizes: list[int], cap: int) -> int:
    return sum(size - cap for size in sizes if size > cap)
