"""The text in a file's pictures. Workers recognise it; the file remembers it."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial
from importlib.util import find_spec

from .. import workers
from ..data.blob import Blob
from ..document.model import Embedded
from ..document.reading import Reading
from ..errors import FileError
from ..readers.ocr import jobs
from .blobs import logged, naming

_SECONDS_EACH = 30  # a crowded page on a slow core


def can_recognise() -> bool:
    return all(map(find_spec, ("rapidocr", "onnxruntime")))


def recognised(blob: Blob, pictures: Sequence[jobs.Subject]) -> list[Reading | FileError]:
    """A reading of each, or why there is none. One without parts found no text that it trusts."""
    key = ("recognised", blob.mime_type, blob.charset, blob.language)
    known: dict[jobs.Subject, Reading] = blob.payload.remember(key, dict)
    new = [picture for picture in dict.fromkeys(pictures) if picture not in known]
    work = [
        partial(jobs.reading, None if isinstance(one, Embedded) else blob, one, blob.language)
        for one in new
    ]
    with naming(blob.name), logged("Recognised the text in", blob) if new else nullcontext():
        outcomes = workers.run_each(work, seconds_each=_SECONDS_EACH, task="Recognising text")
    made = dict(zip(new, outcomes, strict=True))
    known.update({picture: one for picture, one in made.items() if isinstance(one, Reading)})
    return [made[picture] if picture in made else known[picture] for picture in pictures]
