"""Markdown: left as it is, but for the pictures that are written into it."""

from __future__ import annotations

from ...data.blob import Blob
from ...document.model import Block, Document, Verbatim
from ..budget import Budget
from . import data_urls, plain_text


def read(blob: Blob, budget: Budget) -> Document:
    document = plain_text.read(blob, budget)
    lost = list(document.lost)
    blocks: list[Block] = []
    for block in document.sections[0].blocks:
        blocks += data_urls.blocks(block.text, lost, {}) if isinstance(block, Verbatim) else [block]
    return Document.of(blocks, lost)
