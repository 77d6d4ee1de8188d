"""From each file's final form to its entry in the report."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from ..convert.cache import caching
from ..document.losses import Loss, sentences
from ..errors import listed
from .fitting import Fitting
from .forms import Form, Terms, with_members
from .pictures import Images, SentImage
from .report import Delivery, Report
from .tokens import of_parts
from .turns import Media, TurnText


def report_of(fitting: Fitting) -> Report:
    return Report(_delivery(fitting, at) for at in range(len(fitting.forms)))


def _likely(content: list[TurnText | Media], terms: Terms) -> int:
    with caching(terms.cache):
        return of_parts(content, terms.profile).likely


def _delivery(fitting: Fitting, at: int) -> Delivery:
    root, stated_type, images = fitting.forms[at], fitting.attachments[at].mime_type, fitting.images
    file, kind = root.file, root.file.blob.mime_type
    is_misstated = stated_type and kind != stated_type
    why = [f"its type is {kind}, not {stated_type} as stated"] if is_misstated else []
    losses: list[Loss] = []
    count = 0
    if root.payload is not None:  # as most files go, with nothing inside to tell of
        why += root.why
    for form in with_members([root]) if root.payload is None else ():
        inside = "" if form is root else f"{form.file.name}: "
        own = images.get(form.file.position, [])
        count += len(own)
        changes = [*form.why, *(note for image in own for note in image.rendition.changes)]
        changes += (
            ["sent as it is"]
            if inside and form.payload is not None and not form.transcoding
            else []
        )
        why += [inside + note for note in changes]
        if form.payload is None:
            found = _losses(form, own)
            losses += [replace(loss, inside=form.file.name) for loss in found] if inside else found
    facts = (file.name, kind, file.blob.payload.size, file.message)
    tokens = partial(_likely, fitting.contents[at], fitting.terms)
    sent_as = _sent_as(root, images, count)
    unique, why = tuple(dict.fromkeys(losses)), list(dict.fromkeys(why))
    lost = list(sentences(unique)) if unique else []
    return Delivery(*facts, sent_as, count, why, lost, tokens, unique)


def _sent_as(form: Form, images: Images, count: int) -> str:
    if form.transcoding:
        return "sound"
    if form.would_show_frames:
        return "text and images"
    if form.payload is not None:
        return "native" if form.cost.size else "upload"
    if not count:
        return "text"
    if form.is_one_image and not images[form.file.position][0].rendition.changes:
        return "native"
    return "images" if len(form.figures) == len(form.parts) else "text and images"


def _losses(form: Form, images: list[SentImage]) -> list[Loss]:
    losses = list(form.losses)
    shown = {figure for image in images for figure in image.figures}
    if unseen := [figure.label for figure in form.figures if figure not in shown]:
        losses.append(Loss("pictures", f"images not shown: {listed(unseen)}"))
    if shared := [f.label for image in images if len(image.figures) > 1 for f in image.figures]:
        what = f"resolution, from sharing images to meet the image count: {listed(shared)}"
        losses.append(Loss("detail", what))
    return losses + [loss for image in images for loss in image.rendition.lost]
