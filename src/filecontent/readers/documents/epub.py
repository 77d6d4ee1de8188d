"""EPUB books: their chapters in reading order."""

from __future__ import annotations

from contextlib import suppress
from itertools import chain

from lxml import etree

from ...blob import Blob
from ...document.reading import Reading
from ...errors import DamagedFileError, LockedFileError
from .. import html
from ..budget import Budget
from ..draft import joined, labelled
from ..office.package import Element, Package, resolved

_ENCRYPTION = "META-INF/encryption.xml"


def read(blob: Blob, budget: Budget) -> Reading:
    data = blob.payload.data
    package = Package(data, budget)
    index, book, is_sound = _index(package)
    items = {item.get("id"): item for item in book.iter("{*}item")}
    spine = [items.get(entry.get("idref"), entry) for entry in book.iter("{*}itemref")]
    listed = {resolved(index, item.get("href", ""), package): item for item in spine}
    chapters = {path: item for path, item in listed.items() if path in package}
    if len(chapters) < len(listed):
        package.draft.lose("chapters that it lists but does not hold")
    if not (is_sound and listed):
        pages = (path for path in package if path.lower().endswith((".xhtml", ".html", ".htm")))
        if unlisted := {path: book for path in pages if path not in chapters}:
            package.draft.lose("the order of its chapters, since its index is damaged")
            chapters |= unlisted
    if not chapters:
        raise DamagedFileError("it is damaged: it holds none of its chapters")
    if not _encrypted_paths(package).isdisjoint(chapters):
        raise LockedFileError("it is protected by DRM")
    body = joined(
        package.picture(path)
        if item.get("media-type", "").startswith("image/")
        else _chapter(package, path)
        for path, item in chapters.items()
    )
    credits = (
        labelled(label, joined((item.text or "" for item in book.iter(f"{{*}}{tag}")), "; "))
        for label, tag in (("Title", "title"), ("Author", "creator"))
    )
    reading = package.draft.reading(body)
    return Reading(tuple(filter(None, (*credits, *reading.parts))), reading.lost)


def _index(package: Package) -> tuple[str, Element, bool]:
    """Its path, as much of it as can be read, and whether that is all."""
    roots = _leniently(package, "META-INF/container.xml")[0].iter("{*}rootfile")
    stated = (resolved("", root.get("full-path", ""), package) for root in roots)
    found = (path for path in package if path.lower().endswith(".opf"))
    path = next((path for path in chain(stated, found) if path in package), "")
    return path, *_leniently(package, path)


def _leniently(package: Package, path: str) -> tuple[Element, bool]:
    for recover in (False, True) if path in package else ():
        with suppress(etree.XMLSyntaxError):
            root: Element | None = package.xml(path, recover=recover)
            if root is not None:
                return root, not recover
    return etree.Element("nothing"), False


def _chapter(package: Package, path: str) -> str:
    def find_picture(address: str, alt: str) -> str:
        return package.picture(resolved(path, address, package), alt)

    return html.markdown(html.decode(package.markup(path)), package.draft, find_picture)


def _encrypted_paths(package: Package) -> set[str]:
    """Fonts are often listed here too, in books that anyone can read."""
    listed = package.xml(_ENCRYPTION).iter("{*}CipherReference") if _ENCRYPTION in package else ()
    return {resolved("", item.get("URI", ""), package) for item in listed}
