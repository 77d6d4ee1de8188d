"""A zipped document: its members, and the relationships between those of an Office file."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache
from io import BytesIO
from typing import NamedTuple
from urllib.parse import unquote
from zipfile import ZipFile

from lxml import etree
from lxml.etree import Element

from ...data.media_types import OLE_SIGNATURE
from ...document.losses import Loss
from ...document.model import Blocks, Embedded, Figure, Zipped
from .. import zips
from ..budget import Budget, check_markup
from ..drawings import metafiles
from ..runs import missing_picture
from . import flat

R = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
DAMAGE = (*zips.DAMAGE, etree.XMLSyntaxError, LookupError, ValueError)
"""The last two are of a member or an id that is not there, and of a number that is none."""
_PIECE = re.compile(r"(?i)(.+)/\[(\d{1,9})\](?:\.last)?\.piece")
_STRICT_NAMESPACE = re.compile(rb"http://purl\.oclc\.org/ooxml/(\w+)/")


class Package:
    def __init__(self, data: bytes, budget: Budget) -> None:
        if data.startswith(OLE_SIGNATURE):
            from .ole import open_ole

            open_ole(data)  # a password turns a zipped Office file into an OLE one
        original = data
        if not data.startswith(b"PK") and b"<office:document" in data[:4096]:
            check_markup(data.count(b"<"))
            data = flat.zipped(_parsed(data))
        self.lost: list[Loss] = []
        self.budget = budget
        self._archive = zips.open_zip(data, budget)
        if any(map(_PIECE.fullmatch, self._archive.namelist())):
            data = _with_pieces_joined(self._archive)
            self._archive = ZipFile(BytesIO(data))
        self._is_repacked = data is not original
        self._entries = {
            entry.filename.replace("\\", "/").lower(): entry for entry in self._archive.infolist()
        }
        self._pictures: dict[tuple[int, int], Zipped] = {}
        if any(path.endswith("vbaproject.bin") or path[:6] == "basic/" for path in self._entries):
            self.lost.append(Loss("code", "macros"))

    def __contains__(self, path: str) -> bool:
        return path.lower() in self._entries

    def __iter__(self) -> Iterator[str]:
        return (entry.filename.replace("\\", "/") for entry in self._entries.values())

    def slices(self, path: str) -> Iterator[bytes]:
        return zips.slices(self._archive, self._entries[path.lower()])

    def read(self, path: str) -> bytes:
        return zips.extract(self._archive, self._entries[path.lower()])

    def markup(self, path: str, without: re.Pattern[bytes] | None = None) -> bytes:
        """A member that is small enough to be parsed into a tree.

        `without` matches whole elements that are of no use. It only saves time: some stay.
        """
        whole = BytesIO()
        tags = 0
        for piece in self.slices(path):
            piece = without.sub(b"", piece) if without else piece
            tags += piece.count(b"<")
            check_markup(tags)
            whole.write(piece)
        return whole.getvalue()

    def xml(
        self, path: str, without: re.Pattern[bytes] | None = None, *, recover: bool = False
    ) -> Element:
        data = self.markup(path, without)
        if _STRICT_NAMESPACE.search(data, 0, 4096):
            data = _STRICT_NAMESPACE.sub(rb"http://schemas.openxmlformats.org/\1/2006/", data)
        return _parsed(data, recover=recover)

    def figure(self, path: str, alt: str = "") -> Figure | None:
        """Members of the same content are one picture."""
        if entry := self._entries.get(path.lower()):
            if self._is_repacked:  # the file itself has no member to fetch it from later
                return Figure(Embedded(self.read(path)), alt)
            identity = entry.CRC, entry.file_size
            return Figure(self._pictures.setdefault(identity, Zipped(path)), alt)
        return None

    def picture_text(self, path: str) -> Blocks:
        """The words in an EMF or WMF picture, which no model is shown."""
        if not path.lower().endswith((".emf", ".wmf")) or path not in self:
            return ()
        try:
            data = self.read(path)
        except zips.DAMAGE:  # a damaged picture is reported as not shown, and spoils nothing else
            return ()
        self.budget.spend(size=len(data))
        return metafiles.picture_text(data)

    def picture(self, path: str, alt: str = "") -> Blocks:
        """The figure, or what can be said of one that is missing."""
        figure = self.figure(path, alt)
        return (figure,) if figure else missing_picture(alt, self.lost)

    def resolved(self, base: str, reference: str) -> str:
        """The path that `reference` means in the member at `base`."""
        path = posixpath.join("/", posixpath.dirname(base), reference.replace("\\", "/"))
        path = posixpath.normpath(path).lstrip("/")
        return path if path in self else unquote(path)

    @cached_property
    def theme_colours(self) -> dict[str, str]:
        return self.main().theme_colours()

    def main(self) -> Member:
        return Member(self, "").related("officeDocument")[0]


class Relationship(NamedTuple):
    kind: str
    target: str
    is_external: bool


class Member:
    """What Office calls a part. It refers to others by the ids of its relationships."""

    def __init__(self, package: Package, path: str) -> None:
        self.package = package
        self.lost = package.lost
        self.path = path

    def xml(self) -> Element:
        return self.package.xml(self.path)

    @cached_property
    def relationships(self) -> dict[str | None, Relationship]:
        folder, name = posixpath.split(self.path)
        listing = posixpath.join(folder, "_rels", f"{name}.rels")
        found: dict[str | None, Relationship] = {}
        for item in self.package.xml(listing) if listing in self.package else ():
            is_external = item.get("TargetMode") == "External"
            target = item.get("Target", "")
            if not is_external:
                target = self.package.resolved(self.path, target)
            kind = item.get("Type", "").rpartition("/")[2]
            found[item.get("Id")] = Relationship(kind, target, is_external)
        return found

    def theme_colours(self) -> dict[str, str]:
        """As "RRGGBB", by names such as "accent1". A file that lacks its theme has lost no text."""
        themes = (item.target for item in self.relationships.values() if item.kind == "theme")
        return {
            local_name(slot.tag): colour.get("lastClr") or colour.get("val", "")
            for path in [one for one in themes if one in self.package][:1]
            for slot in self.package.xml(path).iterfind("*/{*}clrScheme/*")
            for colour in slot
        }

    def related(self, kind: str) -> list[Member]:
        """Those that the file holds. The others are reported."""
        ids = (key for key, item in self.relationships.items() if item.kind == kind)
        return [member for key in ids if (member := self.optional(key, kind))]

    def optional(self, relationship_id: str | None, kind: str) -> Member | None:
        """A member without which the rest can still be read."""
        item = self.relationships.get(relationship_id)
        if item and not item.is_external and item.target in self.package:
            return Member(self.package, item.target)
        self.lost.append(Loss("damage", f"a part that it lists but does not hold ({kind})"))
        return None

    def required(self, relationship_id: str | None) -> Member:
        return Member(self.package, self.relationships[relationship_id].target)

    def url(self, relationship_id: str | None) -> str | None:
        item = self.relationships.get(relationship_id)
        if relationship_id and not item:
            self.lost.append(Loss("data", "the targets of some links"))
        return item.target if item and item.is_external else None


def _with_pieces_joined(archive: ZipFile) -> bytes:
    """Printer drivers write several members at once, each as a folder of numbered pieces."""
    members: dict[str, dict[int, bytes]] = {}
    for entry in archive.infolist():
        piece = _PIECE.fullmatch(entry.filename)
        path, number = (piece[1], int(piece[2])) if piece else (entry.filename, 0)
        members.setdefault(path, {})[number] = zips.extract(archive, entry)
    whole = BytesIO()
    with ZipFile(whole, "w") as joined:
        for path, pieces in members.items():
            joined.writestr(path, b"".join(pieces[number] for number in range(len(pieces))))
    return whole.getvalue()


def _parsed(data: bytes, *, recover: bool = False) -> Element:
    parser = etree.XMLParser(
        resolve_entities=False,
        remove_comments=True,
        remove_pis=True,
        collect_ids=False,
        huge_tree=True,
        recover=recover,
    )
    return etree.fromstring(data, parser)


def _without_namespace(tag: object) -> str:
    return str(tag).rpartition("}")[2]


local_name: Callable[[object], str] = lru_cache(maxsize=1024)(_without_namespace)


def chosen(alternatives: Element) -> Element:
    """One branch of `mc:AlternateContent`, whose branches all say the same."""
    choice = alternatives[0] if len(alternatives) else alternatives
    # Ink, maps and 3D models mean nothing here, but their fallback is a picture of them.
    is_readable = choice.xpath(
        "boolean(.//*[local-name()='t' or local-name()='blip'][not(ancestor::*"
        "[local-name()='model3d'])] | .//*[local-name()='oleObj'])"
    )
    return choice if is_readable or len(alternatives) < 2 else alternatives[-1]
