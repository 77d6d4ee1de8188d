"""Which pictures are sent, in how many images and how large."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

from ..convert import Shot, rendered
from ..data.media_types import names
from ..data.payload import Payload
from ..document.model import Figure, Page
from ..errors import ConversionError, DoesNotFitError, FileError, LimitError
from ..messages.chat_message import ChatMessage, ChatRole
from ..readers.images.values import ImageLimits, Rendition
from .forms import File, Form, Position, Terms, with_members
from .media_tokens import seen_pixels
from .photos import LEAST_IMAGE_BYTES, within_budget

# Providers shrink each image to some 1,500 pixels, and print has to stay legible after that.
_PAGES_PER_IMAGE = 2
_ILLUSTRATIONS_PER_IMAGE = 4
_CAUTIOUS = ImageLimits(frozenset({names.JPEG}), max_side=1568, max_bytes=1_000_000)


class SentImage(NamedTuple):
    """One image in the request. It holds several figures if the model takes too few images."""

    figures: list[Figure]
    rendition: Rendition


Images = Mapping[Position, list[SentImage]]


class _Wish(NamedTuple):
    """What one file would show, and in how many `images` it may."""

    file: File
    pages: list[Figure]
    illustrations: list[Figure]
    images: int


def images_of(forms: Sequence[Form], terms: Terms, messages: Sequence[ChatMessage]) -> Images:
    """The images of each file that has any, within the model's counts and sizes."""
    profile = terms.profile
    wishes = [_wish(form, terms) for form in with_members(forms) if form.parts and form.figures]
    if not (wishes and profile.sees_images):
        return {}
    if (limit := profile.max_images_per_message) is not None:
        # An API merges the messages between two replies into one.
        replies = list(accumulate((m.role is ChatRole.ASSISTANT for m in messages), initial=0))
        merged = groupby(wishes, lambda wish: replies[wish.file.message])
        wishes = [wish for _, group in merged for wish in _shared(list(group), limit, "message")]
    if profile.max_images is not None:
        limit = profile.max_images
        if profile.pages_count_as_images:  # a caller may have raised just one of the two limits
            pages = sum(form.cost.pages for form in forms)
            limit = min(limit, max(limit, terms.max_pages or pages) - pages)
        wishes = _shared(wishes, limit, "request")
    wanted = [(wish.file, figures) for wish in wishes for figures in _grouped(wish)]
    documents = sum(form.cost.documents for form in forms) * profile.documents_count_as_images
    shots = [
        Shot(file.blob, tuple(f.picture for f in figures), _limits(file, terms, count))
        for count in [len(wanted) + documents]
        for file, figures in wanted
    ]
    outer_names = {form.file.origin: form.file.name for form in forms}
    files = [file for file, _ in wanted]
    outcomes = within_budget(shots, files, terms, _planned if terms.dry else rendered)
    images: dict[Position, list[SentImage]] = {}
    for (file, figures), outcome in zip(wanted, outcomes, strict=True):
        if isinstance(outcome, FileError):
            _raise_unless_lost(outcome, file, figures[0], outer_names[file.origin])
        else:
            shown = [figure for figure in figures if figure.picture not in outcome.omitted]
            images.setdefault(file.position, []).append(SentImage(shown, outcome))
    return images


def _planned(shots: list[Shot]) -> list[Rendition | FileError]:
    """A PDF's pages are not drawn: each stands as the smallest image that it could become."""
    from ..convert.extents import drawn_sizes

    blank = Payload(bytes(LEAST_IMAGE_BYTES))
    others = iter(rendered([shot for shot in shots if shot.blob.mime_type != names.PDF]))

    def outcome(shot: Shot) -> Rendition | FileError:
        if shot.blob.mime_type != names.PDF:
            return next(others)
        page = shot.pictures[0]
        assert isinstance(page, Page)
        size = shot.limits.largest(*drawn_sizes(shot.blob)[page.index])
        return Rendition(blank, names.PNG, *size)

    return [outcome(shot) for shot in shots]


def _wish(form: Form, terms: Terms) -> _Wish:
    figures, most = form.figures, terms.illustrations.get(form.file.position)
    pages = [figure for figure in figures if figure.is_page]
    illustrations = _some([figure for figure in figures if not figure.is_page], most, form.file)
    return _Wish(form.file, pages, illustrations, len(pages) + len(illustrations))


def _some(figures: list[Figure], most: int | None, file: File) -> list[Figure]:
    """A document's first ones, or an even spread of a video's, from its start to its end."""
    if most is None or most >= len(figures) or not file.is_video:
        return figures[:most]
    return [figures[n * (len(figures) - 1) // max(most - 1, 1)] for n in range(most)]


def _shared(wishes: list[_Wish], limit: int, scope: str) -> list[_Wish]:
    """The wishes with `limit` images in all. Pages go before illustrations, and old before new."""
    if sum(wish.images for wish in wishes) <= limit:
        return wishes
    shares = [-(-len(wish.pages) // _PAGES_PER_IMAGE) for wish in wishes]
    for wish, so_far in zip(wishes, accumulate(shares), strict=True):
        if so_far > limit:
            raise DoesNotFitError(
                f"with it there are {sum(shares)} images at the least, and this model takes "
                f"{limit} in a {scope}. Send fewer files or pages (select_pages), "
                "let the model search them (explore, --explore), or choose another model",
                wish.file.name,
                limit="max_images" if scope == "request" else "max_images_per_message",
                needed=sum(shares),
                allowed=limit,
            )
    left = limit - sum(shares)
    for wanted in ([min(w.images, len(w.pages)) for w in wishes], [w.images for w in wishes]):
        for at, count in enumerate(wanted):
            more = min(left, count - shares[at])
            shares[at] += more
            left -= more
    return [wish._replace(images=share) for wish, share in zip(wishes, shares, strict=True)]


def _grouped(wish: _Wish) -> list[list[Figure]]:
    for_pages = min(wish.images, len(wish.pages))
    for_rest = wish.images - for_pages
    illustrations = _some(wish.illustrations, for_rest * _ILLUSTRATIONS_PER_IMAGE, wish.file)
    return _spread(wish.pages, for_pages) + _spread(illustrations, for_rest)


def _spread(figures: list[Figure], count: int) -> list[list[Figure]]:
    """`count` groups, as even as can be. The later ones are the fuller."""
    each, fuller = divmod(len(figures), count or 1)
    ends = [(n * each) + max(0, n - (count - fuller)) for n in range(count + 1)]
    return [figures[start:end] for start, end in pairwise(ends)]


def _limits(file: File, terms: Terms, count: int) -> ImageLimits:
    """For an image of this file, in a request with `count` images."""
    profile = terms.profile
    types = frozenset(kind for kind in profile.types if kind.startswith("image/"))
    side = _lower(profile.max_image_side, terms.image_side)
    size = _lower(profile.max_image_bytes, terms.image_bytes.get(file.message))
    if profile.many_images and count > profile.many_images[0]:
        side = _lower(side, profile.many_images[1])
    if file.origin in terms.refused:
        types = (types & _CAUTIOUS.types) or types
        side, size = _lower(side, _CAUTIOUS.max_side), _lower(size, _CAUTIOUS.max_bytes)
    return ImageLimits(types, side, profile.max_image_patches, size, seen_pixels(profile))


def _lower(*limits: int | None) -> int | None:
    return min((limit for limit in limits if limit is not None), default=None)


def _raise_unless_lost(error: FileError, file: File, figure: Figure, outer_name: str) -> None:
    """An illustration such as an EMF drawing is reported as lost, and so is a damaged member."""
    is_member = len(file.position) > 1
    is_needed = figure.is_page and (not is_member or isinstance(error, LimitError))
    if is_needed or isinstance(error, ConversionError):
        named = error.retold(error.reason, file.name)
        raise (named.inside(outer_name) if is_member else named) from error.__cause__
