"""From each file's final form to its entry in the report."""

from __future__ import annotations

from functools import partial

from ..errors import listed
from ..models.profile import Profile
from .fitting import Fitting
from .forms import Form, with_members
from .pictures import Image, Images
from .report import Delivery, Report
from .tokens import of_parts
from .turns import Media, Text


def report_of(fitting: Fitting) -> Report:
    return Report(_delivery(fitting, at) for at in range(len(fitting.forms)))


def _likely(content: list[Text | Media], profile: Profile) -> int:
    return of_parts(content, profile).likely


def _delivery(fitting: Fitting, at: int) -> Delivery:
    root, stated_type, images = fitting.forms[at], fitting.attachments[at].mime_type, fitting.images
    file, kind = root.file, root.file.blob.mime_type
    is_misstated = stated_type and kind != stated_type
    why = [f"its type is {kind}, not {stated_type} as stated"] if is_misstated else []
    lost: list[str] = []
    count = 0
    for form in with_members([root]):
        inside = "" if form is root else f"{form.file.name}: "
        own = images.get(form.file.place, [])
        count += len(own)
        changes = [*form.why, *(note for image in own for note in image.rendition.changes)]
        changes += (
            ["sent as it is"]
            if inside and form.payload is not None and not form.transcoding
            else []
        )
        why += [inside + note for note in changes]
        lost += [inside + note for note in _lost(form, own)] if form.payload is None else []
    facts = (file.name, kind, file.blob.payload.size, file.message)
    tokens = partial(_likely, fitting.contents[at], fitting.terms.profile)
    sent_as = _sent_as(root, images, count)
    return Delivery(*facts, sent_as, count, _unique(why), _unique(lost), tokens)


def _sent_as(form: Form, images: Images, count: int) -> str:
    if form.transcoding:
        return "sound"
    if form.would_show_frames:
        return "text and images"
    if form.payload is not None:
        return "native" if form.cost.size else "upload"
    if not count:
        return "text"
    if form.is_one_image and not images[form.file.place][0].rendition.changes:
        return "native"
    return "images" if len(form.figures) == len(form.parts) else "text and images"


def _lost(form: Form, images: list[Image]) -> list[str]:
    notes = list(form.lost)
    shown = {figure for image in images for figure in image.figures}
    if unseen := [figure.label for figure in form.figures if figure not in shown]:
        notes.append(f"images not shown: {listed(unseen)}")
    if shared := [f.label for image in images if len(image.figures) > 1 for f in image.figures]:
        notes.append(f"resolution, from sharing images to meet the image count: {listed(shared)}")
    return notes + [note for image in images for note in image.rendition.lost]


def _unique(notes: list[str]) -> list[str]:
    return list(dict.fromkeys(notes))
