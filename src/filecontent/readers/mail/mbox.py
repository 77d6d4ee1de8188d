"""A mailbox. Each message is a file of its own, so one that is damaged spoils no other."""

from __future__ import annotations

import re

from ...media_types.names import EML
from ..budget import Budget
from ..draft import Draft, joined

# Not every writer escapes "From " in a body, so it takes a time and a header to count.
_SEPARATOR = re.compile(rb"\nFrom (?=[^\n]{0,998}\d:\d\d)[^\n]*\n(?=[!-9;-~]+:)")
_ESCAPED = re.compile(rb"\n>(>*From )")


def written(data: bytes, draft: Draft, budget: Budget) -> str:
    tokens: list[str] = []
    for message in _SEPARATOR.split(b"\n" + data.removeprefix(b"\xef\xbb\xbf")):
        if message.strip():
            budget.spend(members=1, size=len(message))
            content = _ESCAPED.sub(rb"\n\1", message)
            tokens.append(draft.file(content, f"message {len(tokens) + 1}.eml", EML))
    return joined(tokens)


def read(blob, budget):
    from ..draft import Draft

    draft = Draft()
    return draft.reading(written(blob.payload.data, draft, budget))
