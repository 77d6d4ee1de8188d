"""A document in our own JSON: a selection, a part, or what a user stored. Anyone may write one."""

from __future__ import annotations

from dataclasses import replace

from ..data.blob import Blob
from ..data.surrogates import mended
from ..document import json_form
from ..document.losses import Loss
from ..document.model import Block, Document, Embedded, Figure, InnerFile, Verbatim
from ..document.walking import mapped
from ..errors import DamagedFileError
from .budget import Budget


def read(blob: Blob, budget: Budget) -> Document:
    """As from any reader, its inner files are unread: one that was read is such a file itself."""
    document = json_form.loads(_text(blob.payload.data))
    absent: list[Loss] = []
    files: set[str] = set()

    def held(block: Block) -> list[Block]:
        if isinstance(block, InnerFile):
            inner = block.blob
            budget.spend(size=inner.payload.size, members=1)
            files.add(inner.name)
            found = Blob.of(inner.payload, inner.name, inner.mime_type)
            return [InnerFile(replace(inner, mime_type=found.mime_type), place=block.place)]
        if isinstance(block, Figure) and not isinstance(block.picture, Embedded):
            if not block.is_transcribed:
                absent.append(Loss("pictures", "pictures that the JSON does not hold", block.place))
            return [Verbatim(block.markdown(), place=block.place)]
        return [block]

    sections = tuple(replace(one, blocks=mapped(one.blocks, held)) for one in document.sections)
    # What an inner file lost is found again when that is read, and a figure may yet be shown.
    inside = tuple(f"{name}/" for name in files)
    own = (loss for loss in document.lost if not f"{loss.inside}/".startswith(inside))
    lost = (*(loss for loss in own if not loss.is_in_figure), *absent)
    return replace(document, sections=sections, lost=lost)


def _text(data: bytes) -> str:
    """Windows PowerShell saves a command's output as UTF-16."""
    try:
        return mended(data.decode("utf-16" if data.startswith(b"\xff\xfe") else "utf-8-sig"))
    except UnicodeDecodeError:
        raise DamagedFileError("it is damaged or cut short: it is not UTF-8") from None
