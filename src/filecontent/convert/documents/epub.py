"""EPUB books: their chapters in reading order."""

from __future__ import annotations

from ...errors import DamagedFileError, LockedFileError
from .. import html
from ..draft import joined, labelled
from ..office.package import Package, resolved
from ..reading import Reading
from ..unpacking import Budget

_ENCRYPTION = "META-INF/encryption.xml"


def read(data: bytes, budget: Budget) -> Reading:
    package = Package(data, budget)
    index = package.xml("META-INF/container.xml").findall(".//{*}rootfile")[0].get("full-path", "")
    book = package.xml(index)
    items = {item.get("id"): item for item in book.iter("{*}item")}
    spine = [items.get(entry.get("idref"), entry) for entry in book.iter("{*}itemref")]
    listed = {resolved(index, item.get("href", ""), package): item for item in spine}
    chapters = {path: item for path, item in listed.items() if path in package}
    if not chapters:
        raise DamagedFileError("it is damaged: it holds none of its chapters")
    if len(chapters) < len(listed):
        package.draft.lose("chapters that it lists but does not hold")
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


def _chapter(package: Package, path: str) -> str:
    def find_picture(address: str, alt: str) -> str:
        return package.picture(resolved(path, address, package), alt)

    return html.markdown(html.decode(package.markup(path)), package.draft, find_picture)


def _encrypted_paths(package: Package) -> set[str]:
    """Fonts are often listed here too, in books that anyone can read."""
    listed = package.xml(_ENCRYPTION).iter("{*}CipherReference") if _ENCRYPTION in package else ()
    return {resolved("", item.get("URI", ""), package) for item in listed}
