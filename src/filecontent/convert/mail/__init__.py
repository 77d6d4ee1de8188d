"""Mail: its headers, its body with the pictures in it, and its attachments as files."""

from __future__ import annotations

from ...media_types import names
from ..draft import Draft
from ..reading import Reading, Source
from ..unpacking import Budget, budgeted


@budgeted
def read(source: Source, budget: Budget) -> Reading:
    if source.mime_type == names.MSG:
        from .outlook import written
    elif source.mime_type == names.MBOX:
        from .mbox import written
    else:
        from .mime import written

    draft = Draft()
    return draft.reading(written(source.payload.data, draft, budget))
