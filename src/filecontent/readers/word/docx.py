"""Word documents."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

from lxml.etree import Element

from ...data.blob import Blob
from ...document.decoration import without_decoration
from ...document.losses import Loss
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
    Table,
)
from ..budget import Budget
from ..damage import damage
from ..office.drawings import drawn, embedded
from ..office.equations import equation
from ..office.package import DAMAGE, Member, Package, R, chosen, local_name
from ..runs import BODY, Role, Runs, box, linked_by, symbol, symbol_field
from .docx_looks import DocxLooks, Looks, fill_of, marked, shown, styles_of
from .numbering import VAL, DocxLists, W

_ID, _FIELD = f"{W}id", f"{W}instr"
_PARAGRAPH, _RUN, _RUN_STYLE, _TEXT = f"{W}p", f"{W}r", f"{W}rPr", f"{W}t"
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_NOTES: dict[str, Literal["footnote", "endnote"]] = {
    "footnoteReference": "footnote",
    "endnoteReference": "endnote",
}
_Numbers = dict[str, dict[str | None, int]]
"""Of notes, by their kind and their id."""


@damage(*DAMAGE, of="a Word document")
def read(blob: Blob, budget: Budget) -> Document:
    document = Package(blob.payload.data, budget).main()
    styles = styles_of(document)
    lists, looks = DocxLists(document, styles), DocxLooks(styles)
    comments: dict[str | None, Note] = {}
    numbers: _Numbers = {kind: {} for kind in _NOTES.values()}

    def stories(kind: str) -> Iterator[_Story]:
        return (
            _Story(member, lists, looks, comments, numbers) for member in document.related(kind)
        )

    for story in stories("comments"):
        for item in story.root:
            author = item.get(f"{W}author", "")
            comments[item.get(_ID)] = Note("comment", story.blocks(item), author=author)
    main = _Story(document, lists, looks, comments, numbers)
    body = main.blocks(main.root)
    notes = [
        Note(kind, story.blocks(note), _number(numbers[kind], note))
        for kind in _NOTES.values()
        for story in stories(f"{kind}s")
        for note in story.root
        if note.get(f"{W}type", "normal") == "normal" or note.find(f".//{_TEXT}") is not None
    ]
    notes.sort(key=lambda note: (note.kind == "endnote", int(note.about)))
    margins = [
        Field(kind.title(), story.blocks(story.root), is_margin=True)
        for kind in ("header", "footer")
        for story in stories(kind)
    ]
    blocks = *body, *notes, *comments.values(), *margins
    return without_decoration(Document.of(blocks, document.lost))


def _number(known: dict[str | None, int], note: Element) -> str:
    """Of a note or its mark. Notes count in the order of their marks, whatever their ids."""
    return str(known.setdefault(note.get(_ID), len(known) + 1))


class _Story:
    """One member with text: the body, a header, the footnotes."""

    def __init__(
        self,
        member: Member,
        lists: DocxLists,
        looks: DocxLooks,
        comments: dict[str | None, Note],
        numbers: _Numbers,
    ) -> None:
        self.root = member.package.xml(member.path, without=looks.meaningless)
        self._looks = looks
        self._member = member
        self._lists = lists
        self._numbers = numbers
        self._unplaced_comments = comments

    def blocks(self, container: Element) -> Blocks:
        found: list[Block] = []
        for child in container:
            if child.tag == _PARAGRAPH:
                runs = Runs()
                role = self._add_inline(child, runs, {})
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
                    cells[column], above[column] = Cell(blocks, width, 1, fill_of(element)), cells
                column += width
            rows.append(cells)
        return Table(tuple(tuple(cells.values()) for cells in rows))

    def _add_inline(self, element: Element, runs: Runs, looks: Looks) -> Role:
        """Adds the content of a paragraph or of a span in it, and gives the paragraph's role."""
        role = BODY
        for child in element:
            tag = child.tag
            if tag == _RUN:
                self._add_run(child, runs, looks)
            elif (name := local_name(tag)) == "pPr":
                role, looks = self._lists.role_of(child), self._looks.of_paragraph(child)
            elif name == "sdt" and (state := _control_state(child)):
                runs.append(state)
            elif name == "oMath":
                runs.append(equation(child))
            elif name != "moveFrom" and not name.endswith("Pr"):
                first = len(runs)
                self._add_inline(
                    chosen(child) if name == "AlternateContent" else child, runs, looks
                )
                if name == "del":
                    runs.style(first, "deleted")
                elif url := self._member.url(child.get(f"{R}id")) or linked_by(child.get(_FIELD)):
                    runs.link(first, url)
        return role

    def _add_run(self, run: Element, runs: Runs, looks: Looks) -> None:
        for child in run:
            tag = child.tag
            if tag == _RUN_STYLE:
                looks = self._looks.of_run(child, looks)
            elif tag == _TEXT:
                runs.append(shown(child.text or "", looks))
            else:
                self._add_special(local_name(tag), child, runs, looks)

    def _add_special(self, name: str, element: Element, runs: Runs, looks: Looks) -> None:
        if name in _CHARACTERS:
            runs.append(marked("-", looks) if name == "noBreakHyphen" else _CHARACTERS[name])
        elif name == "delText":
            runs.append(shown(element.text or "", looks))
        elif name in _NOTES:
            runs.append(NoteMark(_NOTES[name], _number(self._numbers[_NOTES[name]], element)))
        elif name == "commentReference":
            if comment := self._unplaced_comments.pop(element.get(_ID), None):
                runs.asides.append(comment)
        elif name in ("drawing", "pict", "object"):
            if element.find(f".//{W}control") is not None:
                self._member.lost.append(
                    Loss("data", "what is ticked or typed in its ActiveX controls")
                )
            runs.asides += drawn(element, self._member, self.blocks)
        elif name == "AlternateContent":
            self._add_run(chosen(element), runs, looks)
        elif name == "instrText" and (url := linked_by(element.text)):
            runs.append(Link("", url))
        elif name == "instrText":
            runs.append(symbol_field(element.text or ""))
        elif name == "fldChar" and len(element):
            runs.append(_form_value(element))
        elif name == "sym":
            sign = symbol(int(element.get(f"{W}char", "20"), 16), element.get(f"{W}font", ""))
            runs.append(marked(sign, looks))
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


def _control_state(control: Element) -> str:
    """Of a content control that is a check box, which may be drawn with any sign."""
    state = control.find(f"{W}sdtPr/{{*}}checkbox/{{*}}checked")
    if state is None or len("".join(text.text or "" for text in control.iter(_TEXT)).strip()) > 1:
        return ""
    return box(not {"0", "false"} & set(state.attrib.values()))


def _form_value(field: Element) -> str:
    """The state of a check box or a drop-down list, neither of which leaves any text."""
    if (found := field.find(f".//{W}checkBox")) is not None:
        states = [*found.iterchildren(f"{W}checked"), *found.iterchildren(f"{W}default")]
        return box(bool(states) and states[0].get(VAL) not in ("0", "false", "off"))
    entries = [entry.get(VAL, "") for entry in field.iter(f"{W}listEntry")]
    picked = next((int(result.get(VAL, 0)) for result in field.iter(f"{W}result")), 0)
    return "".join(entries[picked : picked + 1])
