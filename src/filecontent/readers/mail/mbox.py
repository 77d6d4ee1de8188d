"""A mailbox. Each message is a file of its own, so one that is damaged spoils no other."""

from __future__ import annotations

import codecs
import re

from ...data.blob import Blob
from ...data.media_types.names import EML
from ...data.payload import Payload
from ...document.model import Document, InnerFile
from ..budget import Budget

# Not every writer escapes "From " in a body, so it takes a time and a header to count.
_SEPARATOR = re.compile(rb"\nFrom (?=[^\n]{0,998}\d:\d\d)[^\n]*\n(?=[!-9;-~]+:)")
_ESCAPED = re.compile(rb"\n>(>*From )")


def read(blob: Blob, budget: Budget) -> Document:
    pieces = _SEPARATOR.split(b"\n" + blob.payload.data.removeprefix(codecs.BOM_UTF8))
    messages = [_ESCAPED.sub(rb"\n\1", piece) for piece in pieces if piece.strip()]
    budget.spend(members=len(messages), size=sum(map(len, messages)))
    return Document.of(
        InnerFile(Blob.of(Payload(message), f"message {number}.eml", EML))
        for number, message in enumerate(messages, start=1)
    )
