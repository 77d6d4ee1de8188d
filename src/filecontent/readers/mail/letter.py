"""One message, whichever format it came in."""

from __future__ import annotations

from dataclasses import dataclass, field
from urllib.parse import unquote

from ..draft import Draft, joined, labelled


@dataclass(eq=False)
class Attachment:
    data: bytes
    name: str
    mime_type: str | None
    addresses: tuple[str, ...] = ()
    """By which the HTML body may show it as a picture."""


@dataclass
class Letter:
    draft: Draft
    headers: dict[str, str] = field(default_factory=dict)
    attachments: list[Attachment] = field(default_factory=list)
    _shown: set[Attachment] = field(default_factory=set)

    def from_html(self, markup: str) -> str:
        from .. import html

        pictures = {address: item for item in self.attachments for address in item.addresses}

        def find_picture(address: str, alt: str) -> str | None:
            if not (item := pictures.get(address) or pictures.get(unquote(address))):
                return None
            self._shown.add(item)
            return self.draft.picture(item.data, item.name, alt)

        return html.markdown(markup, self.draft, find_picture)

    def text(self, *bodies: str) -> str:
        headers = (labelled(name, " ".join(text.split())) for name, text in self.headers.items())
        files = [
            self.draft.file(item.data, item.name, item.mime_type)
            for item in self.attachments
            if item not in self._shown
        ]
        return joined([joined(headers, "\n").replace("\0", ""), *bodies, *files])


def enclosure(message: str) -> str:
    return f"[Attached message]\n{message}\n[End of the attached message]"
