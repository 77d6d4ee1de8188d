"""A file in; its text, pictures and losses out. Nothing is printed or asked."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from ..convert import blob_of, has_pages, read, select_pages
from ..convert.documents import text_and_losses
from ..convert.picture_text import all_but_the_text
from ..data.blob import Blob
from ..data.media_types import names
from ..document import json_form
from ..document.losses import Loss, sentences
from ..document.model import Block, Document, Figure, InnerFile, Link, Paragraph, Picture, Verbatim
from ..document.reading import not_shown
from ..document.walking import mapped
from ..errors import FileError, LostContentError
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
        if self.format == "markdown" and not self.pictures:
            text, losses = text_and_losses(blob_of(file), ocr=self.ocr)
            return Converted(_with_last_line(text), {}, self._checked(losses, file))
        document, pictures = read(file, ocr=self.ocr), _Pictures(self.format == "json")
        if self.pictures:
            document = pictures.linked_in(document)
        lost = self._checked(document.lost, file)
        return Converted(self._written(document), pictures.files, lost)

    def _checked(self, losses: Sequence[Loss], file: FileContent) -> tuple[str, ...]:
        if self.strict and (refused := [it for it in losses if it.kind not in self.accept_lost]):
            kinds = ",".join(sorted({*self.accept_lost, *(loss.kind for loss in refused)}))
            raise LostContentError(
                f"its text would lack: {'; '.join(sentences(refused))}. "
                f"Accept that with --accept-lost {kinds}, or leave out --strict",
                file.filename,
            )
        return sentences(losses)

    def _written(self, document: Document) -> str:
        if self.format == "json":
            return json_form.dumps(document).decode() + "\n"
        if self.format == "chunks":
            chunks = document.chunks(self.max_tokens, overlap=self.overlap)
            return "".join(json.dumps(it.to_dict(), ensure_ascii=False) + "\n" for it in chunks)
        return _with_last_line(document.markdown())


def _with_last_line(text: str) -> str:
    return text if text.endswith("\n") else text + "\n"


class _Pictures:
    """Those of one file. Each is named for its content, so that a link stays true."""

    def __init__(self, keeps_figures: bool) -> None:
        self.files: dict[str, bytes] = {}
        self._keeps_figures = keeps_figures
        self._links: dict[tuple[Blob | None, Picture], str] = {}

    def linked_in(self, document: Document) -> Document:
        """With a link for each picture, which is then no longer among its losses."""
        figures: dict[Picture, Figure] = {}
        made_good: set[tuple[str, str, int | None]] = set()
        unwritten: list[Loss] = []

        def linked(block: Block) -> list[Block]:
            if isinstance(block, InnerFile) and block.document:
                inner, name = self.linked_in(block.document), block.blob.name
                before, after = set(block.document.lost), set(inner.lost)
                made_good.update(_identity(_inside(name, loss)) for loss in before - after)
                unwritten.extend(_inside(name, loss) for loss in inner.lost if loss not in before)
                return [replace(block, document=inner)]
            if not isinstance(block, Figure):
                return [block]
            figures.setdefault(block.picture, block)
            try:
                return self._with_link(block)
            except FileError as error:
                unwritten.append(Loss("pictures", f"{block.label} ({error.reason})", block.place))
                return [block]

        sections = tuple(replace(it, blocks=mapped(it.blocks, linked)) for it in document.sections)
        recognised = [figure for figure in figures.values() if figure.is_recognised]
        others = [figure for figure in figures.values() if not figure.is_recognised]
        made_good.update(map(_identity, (*not_shown(others), *all_but_the_text(recognised))))
        lost = (loss for loss in document.lost if _identity(loss) not in made_good)
        return replace(document, sections=sections, lost=(*lost, *unwritten))

    def _with_link(self, figure: Figure) -> list[Block]:
        if (link := self._links.get((figure.source, figure.picture))) is None:
            image = figure.image()
            link = f"pictures/{image.sha256[:16]}{names.extension(image.mime_type)}"
            self._links[figure.source, figure.picture], self.files[link] = link, image.payload.data
        if self._keeps_figures:
            return [figure, Paragraph(Link(figure.label, link), place=figure.place)]
        label = re.sub(r"[][\\<`]", r"\\\g<0>", " ".join(figure.label.split()))
        shown = Verbatim(f"![{label}]({link})", place=figure.place)
        # Its marker warns that the text after it was recognised.
        return [shown, figure] if figure.is_recognised else [shown]


def _inside(name: str, loss: Loss) -> Loss:
    return replace(loss, inside="/".join(filter(None, (name, loss.inside))))


def _identity(loss: Loss) -> tuple[str, str, int | None]:
    return loss.inside, loss.what, loss.place.page
