"""Zipped Excel workbooks: what XLSX, XLSM and XLSB have in common around their cells."""

from __future__ import annotations

import re
import struct
from collections.abc import Iterator
from html import unescape
from xml.parsers.expat import ExpatError

from ...data.blob import Blob
from ...document.addresses import MAX_COLUMNS, address
from ...document.decoration import without_decoration
from ...document.losses import placing
from ...document.model import Block, Document, Section
from ...document.places import Place
from ..budget import Budget
from ..damage import damage
from ..office.drawings import drawn, embedded
from ..office.package import DAMAGE, Member, Package, chosen, local_name
from . import xlsb, xlsx
from .sheet import Sheet, Tally, control

_SHAPE_START = re.compile(r"<(?:\w+:)?shape\s")
_KIND = re.compile(r"""ObjectType=["'](Checkbox|Radio|Button|Label|GBox)["']""")
_TEXT_START = re.compile(r"<(?:\w+:)?textbox\b[^<>]*>")
_TEXT_END = re.compile(r"</(?:\w+:)?textbox|<(?:\w+:)?ClientData")
_BREAK, _TAG = re.compile(r"<br\b[^<>]*>|</div>"), re.compile(r"<[^<>]*>")
_CHECKED = re.compile(r"<(?:\w+:)?Checked>\s*1")
_ANCHOR = re.compile(r"<(?:\w+:)?Anchor>\s*(\d{1,5}),\s*\d+,\s*(\d{1,7})")
_NAMES = {"Radio": "Option", "GBox": "Group"}


@damage(*DAMAGE, struct.error, ExpatError, of="an Excel workbook")
def read(blob: Blob, budget: Budget) -> Document:
    data = blob.payload.data
    package = Package(data, budget)
    workbook = package.main()
    people = {
        person.get("id"): person.get("displayName")
        for member in workbook.related("person")
        for person in member.xml()
    }
    sheets = xlsb.sheets if workbook.path.endswith(".bin") else xlsx.sheets
    strings, styles = _shared(workbook, "sharedStrings"), _shared(workbook, "styles")
    sections = []
    for sheet, member in sheets(workbook, strings, styles, Tally(len(data))):
        with placing(package.lost, Place(sheet=sheet.name)):
            _add_comments(sheet, member, people)
            _add_drawings(sheet, member)
            sheet.objects += _objects(member)
        sections.append(sheet.section())
    sections.append(Section(None, tuple(_pictures_in_cells(package))))
    return without_decoration(Document(tuple(sections), tuple(package.lost)))


def _shared(workbook: Member, kind: str) -> list[Member]:
    """Some writers leave out the relationship, and count on the usual name."""
    usual = f"xl/{kind}{workbook.path[-4:]}"
    unlisted = [Member(workbook.package, usual)] if usual in workbook.package else []
    return workbook.related(kind) or unlisted


def _add_comments(sheet: Sheet, member: Member, people: dict[str | None, str | None]) -> None:
    threaded = set()
    for listing in member.related("threadedComment"):
        for item in listing.xml().iterchildren("{*}threadedComment"):
            threaded.add(cell := item.get("ref", ""))
            sheet.add_comment(
                cell, people.get(item.get("personId")), item.findtext("{*}text") or ""
            )
    for listing in member.related("comments"):
        if listing.path.endswith(".bin"):
            for cell, author, text in xlsb.comments(listing):
                if cell not in threaded:
                    sheet.add_comment(cell, author, text)
            continue
        root = listing.xml()
        authors = {str(at): author.text for at, author in enumerate(root.iter("{*}author"))}
        for item in root.iter("{*}comment"):
            if (cell := item.get("ref", "")) not in threaded:  # else a copy for older programs
                text = "".join(run.text or "" for run in item.iter("{*}t"))
                sheet.add_comment(cell, authors.get(item.get("authorId", "")), text)


def _add_drawings(sheet: Sheet, member: Member) -> None:
    for drawing in member.related("drawing"):
        for anchor in drawing.xml():
            row, column = (anchor.findtext(f".//{{*}}from/{{*}}{at}", "") for at in ("row", "col"))
            is_placed = row.isdecimal() and column.isdecimal()
            cell = address(int(row), int(column) % MAX_COLUMNS) if is_placed else None
            shown = chosen(anchor) if local_name(anchor.tag) == "AlternateContent" else anchor
            sheet.add_objects(drawn(shown, drawing), cell)


def _objects(sheet: Member) -> Iterator[Block]:
    for relationship_id, item in sheet.relationships.items():
        if item.kind in ("oleObject", "package"):
            yield from embedded(sheet, relationship_id)
        elif item.kind == "vmlDrawing" and item.target in sheet.package:
            yield from legacy_controls(sheet.package.read(item.target).decode(errors="replace"))


def _pictures_in_cells(package: Package) -> Iterator[Block]:
    """Those that are the value of a cell, which stores #VALUE! for older programs."""
    for path in ("xl/richData/richValueRel.xml", "xl/cellimages.xml"):
        for image in Member(package, path).related("image"):
            yield from package.picture(image.path, "placed in a cell")


def legacy_controls(markup: str) -> Iterator[Block]:
    """It is scanned and not parsed, since Excel leaves HTML's tags open in it."""
    for shape in _SHAPE_START.split(markup)[1:]:
        if kind := _KIND.search(shape):
            text = _TEXT_END.split("".join(_TEXT_START.split(shape, 1)[1:]), 1)[0]
            caption = unescape(_TAG.sub("", _BREAK.sub(" ", text)))
            anchor = _ANCHOR.search(shape)
            cell = address(int(anchor[2]), int(anchor[1]) % MAX_COLUMNS) if anchor else ""
            yield control(_NAMES.get(kind[1], kind[1]), caption, bool(_CHECKED.search(shape)), cell)
