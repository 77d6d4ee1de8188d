"""From a file's final form to its entry in the report."""

from __future__ import annotations

from .files import File
from .report import Delivery


def delivery_of(root: File) -> Delivery:
    why: list[str] = []
    lost: list[str] = []
    images = 0
    for file in root.family():
        inside = "" if file is root else f"{file.name}: "
        renditions = [sheet.rendition for sheet in file.sheets if sheet.rendition]
        images += len(renditions)
        why += [inside + note for note in file.why + [n for r in renditions for n in r.changes]]
        why += [f"{inside}sent as it is"] if inside and file.parts is None else []
        losses = file.lost + _pictures_lost(file) + [n for r in renditions for n in r.lost]
        lost += [inside + note for note in losses]
    blob = root.blob
    facts = (root.name, blob.mime_type, blob.payload.size, root.message)
    return Delivery(*facts, _form(root, images), images, _unique(why), _unique(lost))


def _form(file: File, images: int) -> str:
    if file.parts is None:
        return "upload" if file.is_uploaded else "native"
    if not images:
        return "text"
    if file.is_one_image and (rendition := file.sheets[0].rendition) and not rendition.changes:
        return "native"
    return "images" if len(file.pictures) == len(file.parts) else "text and images"


def _pictures_lost(file: File) -> list[str]:
    sheets = [sheet for sheet in file.sheets if sheet.rendition]
    shown = {picture for sheet in sheets for picture in sheet.pictures}
    notes = []
    if unseen := [p.label.partition(":")[0] for p in file.pictures if p not in shown]:
        notes.append(f"images not shown: {_listed(unseen)}")
    if shared := [p.label for s in sheets if len(s.pictures) > 1 for p in s.pictures]:
        labels = [label.partition(":")[0] for label in shared]
        notes.append(f"resolution, from sharing images to meet the image count: {_listed(labels)}")
    return notes


def _listed(labels: list[str]) -> str:
    return ", ".join(labels[:8]) + (f" and {len(labels) - 8} more" if len(labels) > 8 else "")


def _unique(notes: list[str]) -> list[str]:
    return list(dict.fromkeys(notes))
