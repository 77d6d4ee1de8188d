"""One message, whichever format it came in."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import unquote

from ...data.blob import Blob
from ...data.payload import Payload
from ...document.losses import Loss
from ...document.model import Block, Blocks, Embedded, Field, Figure, InnerFile, plain
from ...errors import LockedFileError
from ..text import plain_text

ENCRYPTED_INSIDE = Loss("files", "an attached message that is encrypted")


@dataclass(eq=False)
class Attachment:
    data: bytes
    name: str
    mime_type: str | None
    addresses: tuple[str, ...] = ()
    """By which the HTML body may show it as a picture, or link to it as a style sheet."""
    is_page_part: bool = False
    """A saved page's style sheet, font or script, which nobody attached."""


@dataclass
class Letter:
    lost: list[Loss]
    attachments: list[Attachment] = field(default_factory=list)
    is_page: bool = False
    """It is a saved web page, and no letter."""
    _shown: set[Attachment] = field(default_factory=set)

    def from_html(self, markup: str | bytes, charset: str | None = None) -> Blocks:
        from ..web import html

        parts = {address: item for item in self.attachments for address in item.addresses}
        named = {unquote(item.name): item for item in self.attachments if item.is_page_part}

        def find_picture(address: str, alt: str) -> Figure | None:
            if not (item := parts.get(address) or parts.get(unquote(address))):
                return None
            self._shown.add(item)
            return Figure(Embedded(item.data, item.name), alt)

        def find_sheet(address: str) -> str:
            name = unquote(address).partition("?")[0].rpartition("/")[2]
            item = parts.get(address) or named.get(name)  # its address may be a relative one
            return item.data.decode("utf-8-sig", "replace") if item else ""

        if isinstance(markup, bytes):
            markup, lost = html.decode(markup, charset)
            self.lost += lost
        return html.blocks(markup, self.lost, find_picture, find_sheet, is_page=self.is_page)

    def blocks(self, headers: Mapping[str, str], *body: Block) -> Blocks:
        unshown = (one for one in self.attachments if not (one in self._shown or one.is_page_part))
        files = (InnerFile(Blob.of(Payload(one.data), one.name, one.mime_type)) for one in unshown)
        return (*fields(headers), *body, *files)


def fields(headers: Mapping[str, str]) -> Blocks:
    return tuple(
        Field(name, plain(" ".join(value.split()))) for name, value in headers.items() if value
    )


def decode(data: bytes, charset: str | None, lost: list[Loss]) -> str:
    words, losses = plain_text.decode(data, charset)
    lost += losses
    return words


def encrypted() -> LockedFileError:
    return LockedFileError("it is encrypted: save a decrypted copy and attach that")
