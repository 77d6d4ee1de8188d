"""A file in; its text, pictures and losses out. Nothing is printed or asked."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from ..convert import blob_of, has_pages, read, select_pages
from ..data.media_types import names
from ..document import json_form
from ..document.losses import Loss, sentences
from ..document.model import Block, Document, Figure, InnerFile, Link, Paragraph, Verbatim
from ..document.walking import every_block, mapped
from ..errors import FileError, LostContentError, listed
from ..messages.files import FileContent

ENDINGS = {"markdown": ".md", "json": ".json", "chunks": ".jsonl"}


class Converted(NamedTuple):
    text: str
    pictures: dict[str, bytes]
    """By their links in the text."""
    lost: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Conversion:
    format: str
    max_tokens: int
    overlap: int
    pictures: bool
    ocr: bool
    strict: bool
    accept_lost: tuple[str, ...]

    def of(self, file: FileContent, pages: str | None = None) -> Converted:
        """`pages` applies only to a file that has some."""
        if pages and has_pages(blob_of(file)):
            file = select_pages(file, pages)
        document = read(file, ocr=self.ocr)
        pictures: dict[str, bytes] = {}
        unwritten: list[Loss] = []
        if self.pictures:
            document = self._with_links(document, pictures, unwritten)
        # The JSON form has a block for each picture, which is not lost to it.
        unshown = () if self.format == "json" else _unshown(document, file.filename or "")
        losses = [*unshown, *unwritten, *document.lost]
        if self.strict and (refused := [it for it in losses if it.kind not in self.accept_lost]):
            kinds = ",".join(sorted({*self.accept_lost, *(loss.kind for loss in refused)}))
            raise LostContentError(
                f"its text would lack: {'; '.join(sentences(refused))}. "
                f"Accept that with --accept-lost {kinds}, or leave out --strict",
                file.filename,
            )
        return Converted(self._written(document), pictures, sentences(losses))

    def _written(self, document: Document) -> str:
        if self.format == "json":
            return json_form.dumps(document).decode() + "\n"
        if self.format == "chunks":
            chunks = document.chunks(self.max_tokens, overlap=self.overlap)
            return "".join(json.dumps(it.to_dict(), ensure_ascii=False) + "\n" for it in chunks)
        text = document.markdown()
        return text if text.endswith("\n") else text + "\n"

    def _with_links(
        self, document: Document, pictures: dict[str, bytes], unwritten: list[Loss]
    ) -> Document:
        """A picture is named for its content, so that texts share it and a link stays true."""

        def linked(block: Block) -> list[Block]:
            if isinstance(block, InnerFile) and block.document:
                inner = self._with_links(block.document, pictures, unwritten)
                return [replace(block, document=inner)]
            if not isinstance(block, Figure):
                return [block]
            try:
                image = block.image()
            except FileError as error:
                what = f"the file for {block.label} ({error.reason})"
                unwritten.append(Loss("pictures", what, block.place))
                return [block]
            link = f"pictures/{image.sha256[:16]}{names.extension(image.mime_type)}"
            pictures[link] = image.payload.data
            if self.format == "json":
                return [block, Paragraph(Link(block.label, link), place=block.place)]
            label = re.sub(r"[][\\<`]", r"\\\g<0>", " ".join(block.label.split()))
            return [Verbatim(f"![{label}]({link})", place=block.place)]

        sections = (replace(one, blocks=mapped(one.blocks, linked)) for one in document.sections)
        return replace(document, sections=tuple(sections))


def _unshown(document: Document, name: str) -> Iterator[Loss]:
    """The pictures, for which the text has only markers."""
    figures: dict[str, dict[str, Figure]] = {}
    for block in every_block(document.blocks):
        if isinstance(block, Figure):
            figures.setdefault(block.place.file or "", {})[block.label] = block
    for path, labelled in figures.items():
        inside = path.removeprefix(name).removeprefix("/")
        if scans := sum(figure.is_page for figure in labelled.values()):
            what = f"{scans} scanned page{'s' * (scans > 1)} with no text to read"
            yield Loss("pictures", what, inside=inside)
        if unseen := [label for label, figure in labelled.items() if not figure.is_page]:
            yield Loss("pictures", f"images not shown: {listed(unseen)}", inside=inside)
