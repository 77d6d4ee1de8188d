"""Word documents."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

from lxml.etree import Element

from ...blob import Blob
from ...document.model import (
    Block,
    Blocks,
    Cell,
    Document,
    Field,
    Link,
    Note,
    NoteMark,
    Paragraph,
    Style,
    Table,
    Text,
)
from ..budget import Budget
from ..damage import damage
from ..office.drawings import drawn, embedded
from ..office.equations import equation
from ..office.package import DAMAGE, Member, Package, R, chosen, local_name
from ..runs import BODY, SYMBOL_FONT, Role, Runs, linked_by, styled, symbol
from .numbering import VAL, DocxLists, W

_ID, _FIELD = f"{W}id", f"{W}instr"
_PARAGRAPH, _RUN, _RUN_STYLE, _TEXT = f"{W}p", f"{W}r", f"{W}rPr", f"{W}t"
# Most of a document's tags only set fonts, tab stops and borders. Without them it parses in half
# the time.
_MEANINGFUL = (
    rb"w:(?:pStyle|numPr|outlineLvl|vertAlign|d?strike|vanish|[rp]PrChange"
    rb'|rFonts w:ascii="Symbol")'
)
_MERE_LOOKS = re.compile(
    rb"<w:(?:rPr>(?:<(?!/w:rPr>|%s)[^>]*+>)*+</w:rPr>|pPr>(?:<(?!/w:pPr>|%s)[^>]*+>)*+</w:pPr>)"
    % (_MEANINGFUL, _MEANINGFUL)
)
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_NOTES: dict[str, Literal["footnote", "endnote"]] = {
    "footnoteReference": "footnote",
    "endnoteReference": "endnote",
}
_SCRIPTS: dict[str, Style] = {"superscript": "raised", "subscript": "lowered"}
_SWITCHES: dict[str, Style] = {"strike": "struck", "dstrike": "struck", "vanish": "hidden"}


@damage(*DAMAGE, of="a Word document")
def read(blob: Blob, budget: Budget) -> Document:
    document = Package(blob.payload.data, budget).main()
    lists = DocxLists(document)
    comments: dict[str | None, Note] = {}

    def stories(kind: str) -> Iterator[_Story]:
        return (_Story(member, lists, comments) for member in document.related(kind))

    for story in stories("comments"):
        for item in story.root:
            author = item.get(f"{W}author", "")
            comments[item.get(_ID)] = Note("comment", story.blocks(item), author=author)
    main = _Story(document, lists, comments)
    body = main.blocks(main.root)
    notes = [
        Note(kind, story.blocks(note), note.get(_ID, ""))
        for kind in _NOTES.values()
        for story in stories(f"{kind}s")
        for note in story.root
    ]
    margins = [
        Field(kind.title(), story.blocks(story.root), is_margin=True)
        for kind in ("header", "footer")
        for story in stories(kind)
    ]
    return Document.of([*body, *notes, *comments.values(), *margins], document.lost)


class _Story:
    """One member with text: the body, a header, the footnotes."""

    def __init__(self, member: Member, lists: DocxLists, comments: dict[str | None, Note]) -> None:
        self.root = member.package.xml(member.path, without=_MERE_LOOKS)
        self._member = member
        self._lists = lists
        self._unplaced_comments = comments

    def blocks(self, container: Element) -> Blocks:
        found: list[Block] = []
        for child in container:
            if child.tag == _PARAGRAPH:
                runs = Runs()
                role = self._add_inline(child, runs)
                found += runs.blocks(role)
            elif (name := local_name(child.tag)) == "tbl":
                found.append(self._table(child))
            elif name == "altChunk":
                found += embedded(self._member, child.get(f"{R}id"))
            elif name == "AlternateContent":
                found += self.blocks(chosen(child))
            elif name in ("r", "oMathPara", "oMath"):
                found.append(Paragraph("".join(text.text or "" for text in child.iter("{*}t"))))
            elif not name.endswith("Pr"):
                found += self.blocks(child)
        return tuple(found)

    def _table(self, table: Element) -> Table:
        """Word gives a cell that is merged downwards as an empty one in each further row."""
        rows: list[dict[int, Cell]] = []  # each by column
        above: dict[int, dict[int, Cell]] = {}  # by column, the row in which its cell began
        for row in _within(table, "tr"):
            column = int(_setting(row, "trPr", "gridBefore") or 0)
            cells = {0: Cell((), column)} if column else {}
            reaching, above = above, {}
            for element in _within(row, "tc"):
                width = max(int(_setting(element, "tcPr", "gridSpan") or 1), 1)
                blocks = self.blocks(element)
                first = None if blocks else reaching.get(column)
                if (
                    first
                    and first[column].columns == width
                    and _setting(element, "tcPr", "vMerge") in ("", "continue")
                ):
                    first[column] = replace(first[column], rows=first[column].rows + 1)
                    above[column] = first
                else:
                    cells[column], above[column] = Cell(blocks, width), cells
                column += width
            rows.append(cells)
        return Table(tuple(tuple(cells.values()) for cells in rows))

    def _add_inline(self, element: Element, runs: Runs) -> Role:
        """Adds the content of a paragraph or of a span in it, and gives the paragraph's role."""
        role = BODY
        for child in element:
            tag = child.tag
            if tag == _RUN:
                self._add_run(child, runs)
            elif (name := local_name(tag)) == "pPr":
                role = self._lists.role_of(child)
            elif name == "oMath":
                runs.append(equation(child))
            elif name != "moveFrom" and not name.endswith("Pr"):
                first = len(runs)
                self._add_inline(chosen(child) if name == "AlternateContent" else child, runs)
                if name == "del":
                    runs.style(first, "deleted")
                elif url := self._member.url(child.get(f"{R}id")) or linked_by(child.get(_FIELD)):
                    runs.link(first, url)
        return role

    def _add_run(self, run: Element, runs: Runs) -> None:
        looks = None
        for child in run:
            tag = child.tag
            if tag == _RUN_STYLE:
                looks = child
            elif tag == _TEXT:
                text = child.text or ""
                runs.append(text if looks is None else _styled(text, looks))
            else:
                self._add_special(local_name(tag), child, runs)

    def _add_special(self, name: str, element: Element, runs: Runs) -> None:
        if name in _CHARACTERS:
            runs.append(_CHARACTERS[name])
        elif name == "delText":
            runs.append(element.text or "")
        elif name in _NOTES:
            runs.append(NoteMark(_NOTES[name], element.get(_ID, "")))
        elif name == "commentReference":
            if comment := self._unplaced_comments.pop(element.get(_ID), None):
                runs.asides.append(comment)
        elif name in ("drawing", "pict", "object"):
            runs.asides += drawn(element, self._member, self.blocks)
        elif name == "AlternateContent":
            self._add_run(chosen(element), runs)
        elif name == "instrText" and (url := linked_by(element.text)):
            runs.append(Link("", url))
        elif name == "fldChar" and len(element):
            runs.append(_form_value(element))
        elif name == "sym":
            runs.append(symbol(int(element.get(f"{W}char", "20"), 16), element.get(f"{W}font", "")))
        elif name == "ruby":
            guide, base = (
                "".join(text.text or "" for text in element.iterfind(f"{W}{role}//{_TEXT}"))
                for role in ("rt", "rubyBase")
            )
            runs.append(f"{base}({guide})")


def _within(parent: Element, name: str) -> Iterator[Element]:
    """Rows or cells, which content controls and tracked changes may wrap."""
    for child in parent:
        found = local_name(child.tag)
        if found == name:
            yield child
        elif found in ("sdt", "sdtContent", "customXml", "ins", "moveTo"):
            yield from _within(child, name)


def _setting(element: Element, properties: str, name: str) -> str | None:
    for group in element.iterchildren(W + properties):
        for setting in group.iterchildren(W + name):
            return setting.get(VAL, "")
    return None


def _styled(text: str, looks: Element) -> Text:
    styles: list[Style] = []
    for look in looks:
        name, value = local_name(look.tag), look.get(VAL, "1")
        if name == "vertAlign" and value in _SCRIPTS:
            styles.insert(0, _SCRIPTS[value])
        elif name == "rFonts" and look.get(f"{W}ascii") == "Symbol":
            text = text.translate(SYMBOL_FONT)
        elif name in _SWITCHES and value not in ("0", "false", "off"):
            styles.append(_SWITCHES[name])
    return styled(text, styles)


def _form_value(field: Element) -> str:
    """The state of a check box or a drop-down list, neither of which leaves any text."""
    if (box := field.find(f".//{W}checkBox")) is not None:
        states = [*box.iterchildren(f"{W}checked"), *box.iterchildren(f"{W}default")]
        return "☒" if states and states[0].get(VAL) not in ("0", "false") else "☐"
    entries = [entry.get(VAL, "") for entry in field.iter(f"{W}listEntry")]
    picked = next((int(result.get(VAL, 0)) for result in field.iter(f"{W}result")), 0)
    return "".join(entries[picked : picked + 1])
