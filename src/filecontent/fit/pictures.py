"""Which pictures are sent, in how many images and how large."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from ..convert import Shot, rendered
from ..document.model import Figure as Picture
from ..errors import DoesNotFitError, FileError
from ..media_types import names
from ..readers.images.values import ImageLimits
from .files import File, Sheet
from .profile import Profile

# Providers shrink each image to some 1,500 pixels, and print has to stay legible after that.
_PAGES_PER_SHEET = 2
_ILLUSTRATIONS_PER_SHEET = 4
_CAUTIOUS = ImageLimits(frozenset({names.JPEG}), max_side=1568, max_bytes=1_000_000)


def arrange(files: Sequence[File], profile: Profile, exchange_of: Sequence[int]) -> None:
    """Put each file's pictures on sheets, within the model's image counts.

    `exchange_of` is equal for the messages that an API merges into one.
    """
    allowed = {file: len(file.pages) + len(_illustrations(file)) for file in files}
    if profile.max_images_per_message is not None:
        exchanges: dict[int, list[File]] = {}
        for file in files:
            exchanges.setdefault(exchange_of[file.message], []).append(file)
        for together in exchanges.values():
            _share(together, allowed, profile.max_images_per_message, "message")
    if profile.max_images is not None:
        _share(files, allowed, profile.max_images, "request")
    for file in files:
        pages = file.pages
        for_pages = min(allowed[file], len(pages))
        for_rest = allowed[file] - for_pages
        illustrations = _illustrations(file)[: for_rest * _ILLUSTRATIONS_PER_SHEET]
        file.sheets = _spread(pages, for_pages) + _spread(illustrations, for_rest)


def _illustrations(file: File) -> list[Picture]:
    return [picture for picture in file.pictures if not picture.is_page][
        : file.illustrations_allowed
    ]


def _share(files: Sequence[File], allowed: dict[File, int], limit: int, scope: str) -> None:
    """Lower `allowed` to `limit` in all. Pages go before illustrations, and old before new."""
    if sum(allowed[file] for file in files) <= limit:
        return
    shares = {file: -(-len(file.pages) // _PAGES_PER_SHEET) for file in files}
    left = limit
    for file, least in shares.items():
        left -= least
        if left < 0:
            raise DoesNotFitError(
                f"with it there are {sum(shares.values())} images at the least, and this model "
                f"takes {limit} in a {scope}. Send fewer files or pages (select_pages), "
                "or choose another model",
                file.name,
            )
    for wanted in ({file: min(allowed[file], len(file.pages)) for file in files}, allowed):
        for file in files:
            more = min(left, wanted[file] - shares[file])
            shares[file] += more
            left -= more
    allowed.update(shares)


def _spread(pictures: list[Picture], count: int) -> list[Sheet]:
    """`count` sheets, as even as can be. The later ones are the fuller."""
    if not count:
        return []
    each, fuller = divmod(len(pictures), count)
    ends = [(n * each) + max(0, n - (count - fuller)) for n in range(count + 1)]
    return [Sheet(pictures[start:end]) for start, end in pairwise(ends)]


def render(
    files: Sequence[File],
    profile: Profile,
    documents: int,
    byte_caps: Mapping[int, int],
    refused: frozenset[int],
) -> None:
    """Give each sheet its rendition. `byte_caps` holds a lower size for some messages' images."""
    jobs = [(file, sheet) for file in files for sheet in file.sheets]
    limits = _limits(profile, len(jobs) + documents * profile.documents_count_as_images)

    def run(job: tuple[File, Sheet]) -> None:
        file, sheet = job
        own = _within(limits, _CAUTIOUS) if file.origin in refused else limits
        if cap := byte_caps.get(file.message):
            own = replace(own, max_bytes=_lower(own.max_bytes, cap))
        _render(file, sheet, own)

    if len(jobs) < 2:
        list(map(run, jobs))
        return
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:  # Pillow releases the GIL
        list(pool.map(run, jobs))


def _limits(profile: Profile, count: int) -> ImageLimits:
    side = profile.max_image_side
    if profile.many_images and count > profile.many_images[0]:
        side = _lower(side, profile.many_images[1])
    types = frozenset(kind for kind in profile.types if kind.startswith("image/"))
    return ImageLimits(types, side, profile.max_image_patches, profile.max_image_bytes)


def _within(limits: ImageLimits, other: ImageLimits) -> ImageLimits:
    return replace(
        limits,
        types=(limits.types & other.types) or limits.types,
        max_side=_lower(limits.max_side, other.max_side),
        max_bytes=_lower(limits.max_bytes, other.max_bytes),
    )


def _lower(*limits: int | None) -> int | None:
    return min((limit for limit in limits if limit is not None), default=None)


def _render(file: File, sheet: Sheet, limits: ImageLimits) -> None:
    (outcome,) = rendered([Shot(file.blob, tuple(p.picture for p in sheet.pictures), limits)])
    if not isinstance(outcome, FileError):
        sheet.rendition = outcome
        sheet.pictures = [p for p in sheet.pictures if p.picture not in outcome.omitted]
    elif sheet.pictures[0].is_page:
        # An illustration such as an EMF drawing is reported as lost; a page must not be.
        raise type(outcome)(outcome.reason, file.name)
