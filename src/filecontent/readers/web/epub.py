"""EPUB books: their chapters in reading order."""

from __future__ import annotations

from contextlib import suppress
from itertools import chain

from lxml import etree
from lxml.etree import Element

from ...data.blob import Blob
from ...document.losses import Loss
from ...document.model import Blocks, Document, Field, Figure, Location, Section, plain
from ...errors import DamagedFileError, LockedFileError
from ..budget import Budget
from ..damage import damage
from ..office.package import DAMAGE, Package
from . import html

_ENCRYPTION = "META-INF/encryption.xml"


@damage(*DAMAGE, of="an EPUB book")
def read(blob: Blob, budget: Budget) -> Document:
    package = Package(blob.payload.data, budget)
    index, book, is_sound = _index(package)
    items = {item.get("id"): item for item in book.iter("{*}item")}
    spine = [items.get(entry.get("idref"), entry) for entry in book.iter("{*}itemref")]
    listed = {package.resolved(index, item.get("href", "")): item for item in spine}
    chapters = {path: item for path, item in listed.items() if path in package}
    if len(chapters) < len(listed):
        package.lost.append(Loss("damage", "chapters that it lists but does not hold"))
    if not (is_sound and listed):
        pages = (path for path in package if path.lower().endswith((".xhtml", ".html", ".htm")))
        if unlisted := {path: book for path in pages if path not in chapters}:
            package.lost.append(
                Loss("damage", "the order of its chapters, since its index is damaged")
            )
            chapters |= unlisted
    if not chapters:
        raise DamagedFileError("it is damaged: it holds none of its chapters")
    if not _encrypted_paths(package).isdisjoint(chapters):
        raise LockedFileError("it is protected by DRM")
    credits = _credit("Title", book, "title"), _credit("Author", book, "creator")
    sections = [
        Section(Location("chapter", str(number)), _chapter(package, path, item))
        for number, (path, item) in enumerate(chapters.items(), start=1)
    ]
    return Document((Section(None, credits), *sections), tuple(package.lost))


def _index(package: Package) -> tuple[str, Element, bool]:
    """Its path, as much of it as can be read, and whether that is all."""
    roots = _leniently(package, "META-INF/container.xml")[0].iter("{*}rootfile")
    stated = (package.resolved("", root.get("full-path", "")) for root in roots)
    found = (path for path in package if path.lower().endswith(".opf"))
    path = next((path for path in chain(stated, found) if path in package), "")
    return path, *_leniently(package, path)


def _leniently(package: Package, path: str) -> tuple[Element, bool]:
    for recover in (False, True) if path in package else ():
        with suppress(etree.XMLSyntaxError):
            root: Element | None = package.xml(path, recover=recover)
            if root is not None:
                return root, not recover
    return Element("nothing"), False


def _credit(label: str, book: Element, tag: str) -> Field:
    names = (item.text for item in book.iter(f"{{*}}{tag}") if item.text)
    return Field(label, plain("; ".join(names)), is_margin=True)


def _chapter(package: Package, path: str, item: Element) -> Blocks:
    def find_picture(address: str, alt: str) -> Figure | None:
        return package.figure(package.resolved(path, address), alt)

    def find_sheet(address: str) -> str:
        sheet = package.resolved(path, address)
        return package.read(sheet).decode("utf-8-sig", "replace") if sheet in package else ""

    if item.get("media-type", "").startswith("image/"):
        return package.picture(path)
    markup, lost = html.decode(package.markup(path))
    package.lost += lost
    return html.blocks(markup, package.lost, find_picture, find_sheet)


def _encrypted_paths(package: Package) -> set[str]:
    """Fonts are often listed here too, in books that anyone can read."""
    listed = package.xml(_ENCRYPTION).iter("{*}CipherReference") if _ENCRYPTION in package else ()
    return {package.resolved("", item.get("URI", "")) for item in listed}
