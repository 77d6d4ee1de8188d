"""Visio drawings: what each page's shapes say, and which of them are joined."""

from __future__ import annotations

from collections.abc import Iterator

from lxml.etree import Element

from ...data.blob import Blob
from ...document.losses import Loss
from ...document.model import (
    Block,
    Document,
    Field,
    Heading,
    Item,
    List,
    Location,
    Note,
    Section,
    plain,
)
from ...document.places import Place
from ..budget import Budget
from ..damage import damage
from ..office.ole import embedded_object
from ..office.package import DAMAGE, Member, Package, R
from ..runs import remark

_SHAPES = "{*}Shapes/{*}Shape"


@damage(*DAMAGE, of="a Visio drawing")
def read(blob: Blob, budget: Budget) -> Document:
    package = Package(blob.payload.data, budget)
    main = Member(package, "").related("document")[0]
    masters = {
        master.get("ID"): (master.get("Name") or master.get("NameU", ""), content.xml())
        for master, content in _listed(main, "master")
    }
    comments = [
        comment
        for member in main.related("comments")
        for comment in member.xml().iter("{*}CommentEntry")
    ]
    sections = []
    for number, (page, content) in enumerate(_listed(main, "page"), start=1):
        title = Heading(1, page.get("Name") or page.get("NameU") or "")
        notes = (
            Note("comment", plain(comment.text or ""))
            for comment in comments
            if comment.get("PageID") == page.get("ID")
        )
        blocks = (title, *_Page(content, masters).blocks(Place(page=number)), *notes)
        sections.append(Section(Location("page", str(number)), blocks))
    if not sections:  # a stencil
        names = ", ".join(name for name, _ in masters.values())
        return Document.of([Field("Shapes", plain(names))], package.lost)
    return Document(tuple(sections), tuple(package.lost))


def _listed(main: Member, kind: str) -> Iterator[tuple[Element, Member]]:
    for listing in main.related(f"{kind}s"):
        for entry in listing.xml():
            link = entry.find("{*}Rel")
            if link is not None and (content := listing.optional(link.get(f"{R}id"), kind)):
                yield entry, content


class _Page:
    def __init__(self, member: Member, masters: dict[str | None, tuple[str, Element]]) -> None:
        self._member = member
        self._masters = masters
        self._root = member.xml()
        self._shapes = {shape.get("ID"): shape for shape in self._root.iter("{*}Shape")}
        self._ends: dict[str | None, dict[str | None, str | None]] = {}
        for joint in self._root.iter("{*}Connect"):
            ends = self._ends.setdefault(joint.get("FromSheet"), {})
            ends[joint.get("FromCell")] = joint.get("ToSheet")
        self._ends = {key: ends for key, ends in self._ends.items() if _is_connector(ends)}

    def blocks(self, place: Place) -> Iterator[Block]:
        yield from self._contents(self._root)
        if self._ends:
            items = (Item(plain(self._connection(key))) for key in self._ends)
            yield Field("Connections", (List(tuple(items)),))
        if any(not self._label(key) for key in self._shapes if key not in self._ends):
            yield remark("It also has shapes without text")
            self._member.lost.append(
                Loss("pictures", "the look and the places of its shapes", place)
            )

    def _contents(self, group: Element) -> Iterator[Block]:
        for shape in sorted(group.findall(_SHAPES), key=_place):
            if shape.get("ID") not in self._ends:
                yield from plain(self._text(shape))
            for row in shape.findall("{*}Section[@N='Property']/{*}Row"):
                if (value := _cell(row, "Value")) and _cell(row, "Invisible") != "1":
                    yield Field(_cell(row, "Label") or row.get("N", ""), plain(value))
            for foreign in shape.findall("{*}ForeignData/{*}Rel"):
                yield from self._foreign(foreign.get(f"{R}id"))
            yield from self._contents(shape)

    def _foreign(self, relationship_id: str | None) -> Iterator[Block]:
        package = self._member.package
        if member := self._member.optional(relationship_id, "picture"):
            if self._member.relationships[relationship_id].kind == "image":
                yield from package.picture(member.path)
            else:
                package.budget.spend(members=1)
                name = member.path.rpartition("/")[2]
                yield from embedded_object(package.read(member.path), name, package.lost)

    def _inherited(self, shape: Element) -> Element | None:
        """The shape of a master from which it takes whatever it does not state."""
        owners = (one for one in (shape, *shape.iterancestors()) if one.get("Master"))
        master = self._masters.get(next(owners, shape).get("Master"))
        wanted = shape.get("MasterShape")
        if not master or not (wanted or shape.get("Master")):
            return None
        shapes = master[1].iter("{*}Shape")
        return next((one for one in shapes if wanted in (None, one.get("ID"))), None)

    def _text(self, shape: Element) -> str:
        text = shape.find("{*}Text")
        if text is None and (inherited := self._inherited(shape)) is not None:
            text = inherited.find("{*}Text")
        return "" if text is None else "".join(text.itertext()).replace("\u2028", "\n").strip()

    def _label(self, key: str | None) -> str:
        parts = self._shapes[key].iter("{*}Shape") if key in self._shapes else ()
        return " ".join(" ".join(map(self._text, parts)).split())

    def _name(self, key: str | None) -> str:
        master = self._masters.get(self._shapes[key].get("Master")) if key in self._shapes else None
        return self._label(key) or f"({master[0] if master else 'shape'} {key})"

    def _connection(self, key: str | None) -> str:
        ends, label = self._ends[key], self._label(key)
        head, tail = (self._has_arrow(key, end) for end in ("EndArrow", "BeginArrow"))
        arrow = "↔" if head and tail else "←" if tail else "→"
        joined = f"{self._name(ends['BeginX'])} {arrow} {self._name(ends['EndX'])}"
        return f"{joined}: {label}" if label else joined

    def _has_arrow(self, key: str | None, end: str) -> bool:
        shape = self._shapes[key]
        inherited = self._inherited(shape)
        value = _cell(shape, end) or (inherited is not None and _cell(inherited, end))
        return bool(value) and value != "0"


def _is_connector(ends: dict[str | None, str | None]) -> bool:
    return "BeginX" in ends and "EndX" in ends


def _cell(element: Element, name: str) -> str:
    cell = element.find(f"{{*}}Cell[@N='{name}']")
    return "" if cell is None else cell.get("V", "")


def _place(shape: Element) -> tuple[int, float]:
    """From the top down in quarters of an inch, then from the left. Visio's y grows upward."""
    return -round(float(_cell(shape, "PinY") or 0) * 4), float(_cell(shape, "PinX") or 0)
