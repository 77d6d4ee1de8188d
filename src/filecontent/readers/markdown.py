"""Markdown: left as it is, but for the pictures that are written into it."""

from __future__ import annotations

from ..blob import Blob
from ..document.model import Block, Document, Verbatim
from . import data_urls, text
from .budget import Budget


def read(blob: Blob, budget: Budget) -> Document:
    document = text.read(blob, budget)
    lost = list(document.lost)
    blocks: list[Block] = []
    for block in document.sections[0].blocks:
        blocks += data_urls.blocks(block.text, lost, {}) if isinstance(block, Verbatim) else [block]
    return Document.of(blocks, lost)
