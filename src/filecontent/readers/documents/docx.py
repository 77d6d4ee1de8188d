"""Word documents."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ...blob import Blob
from ...document.reading import Reading
from ..budget import Budget
from ..draft import (
    SUBSCRIPT,
    SUPERSCRIPT,
    SYMBOL_FONT,
    Paragraph,
    comment,
    deleted,
    each_labelled,
    joined,
    linked_by,
    struck,
    symbol,
)
from ..office.drawings import drawn, embedded
from ..office.equations import equation
from ..office.package import Element, Package, Part, R, chosen, local_name
from .numbering import VAL, Prefixes, W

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
_NOTE_MARKS = {"footnote": "[^{}]", "endnote": "[^e{}]"}
_SCRIPTS = {"superscript": SUPERSCRIPT, "subscript": SUBSCRIPT}


def read(blob: Blob, budget: Budget) -> Reading:
    data = blob.payload.data
    document = Package(data, budget).main_part()
    prefixes = Prefixes(document)
    comments: dict[str | None, str] = {}

    def stories(kind: str) -> Iterator[_Story]:
        return (_Story(part, prefixes, comments) for part in document.related(kind))

    for story in stories("comments"):
        for item in story.root:
            comments[item.get(_ID)] = comment(item.get(f"{W}author"), story.text(item, "\n"))
    main = _Story(document, prefixes, comments)
    body = main.text(main.root)
    notes = [
        f"{mark.format(note.get(_ID))}: {text}"
        for kind, mark in _NOTE_MARKS.items()
        for story in stories(f"{kind}s")
        for note in story.root
        if (text := story.text(note, "\n"))
    ]
    margins = [
        each_labelled(kind.title(), [story.text(story.root, "\n") for story in stories(kind)])
        for kind in ("header", "footer")
    ]
    return document.draft.reading(body, *notes, *comments.values(), *margins)


class _Story:
    """One part with text: the body, a header, the footnotes."""

    def __init__(self, part: Part, prefixes: Prefixes, comments: dict[str | None, str]) -> None:
        self.root = part.package.xml(part.path, without=_MERE_LOOKS)
        self._part = part
        self._prefixes = prefixes
        self._unplaced_comments = comments

    def text(self, container: Element, separator: str = "\n\n") -> str:
        return joined(self._blocks(container), separator)

    def _blocks(self, container: Element) -> Iterator[str]:
        for child in container:
            if child.tag == _PARAGRAPH:
                yield self._paragraph(child)
            elif (name := local_name(child.tag)) == "tbl":
                yield self._part.draft.table([self._row(row) for row in _within(child, "tr")])
            elif name == "altChunk":
                yield embedded(self._part, child.get(f"{R}id"))
            elif name == "AlternateContent":
                yield from self._blocks(chosen(child))
            elif name in ("r", "oMathPara", "oMath"):
                yield "".join(text.text or "" for text in child.iter("{*}t"))
            elif not name.endswith("Pr"):
                yield from self._blocks(child)
            child.clear()  # freeing the whole tree at once would hold the GIL for long

    def _row(self, row: Element) -> list[str]:
        cells = [""] * _count(row, "trPr", "gridBefore", 0)
        for cell in _within(row, "tc"):
            spanned = _count(cell, "tcPr", "gridSpan", 1) - 1
            cells += [self.text(cell), *[""] * spanned]
        return cells

    def _paragraph(self, element: Element) -> str:
        paragraph = Paragraph()
        return paragraph.text(self._add_inline(element, paragraph))

    def _add_inline(self, element: Element, paragraph: Paragraph) -> str:
        """Adds the content of a paragraph or of a span in it, and gives the paragraph's prefix."""
        prefix = ""
        runs = paragraph.runs
        for child in element:
            tag = child.tag
            if tag == _RUN:
                self._add_run(child, paragraph)
                continue
            name = local_name(tag)
            if name == "pPr":
                prefix = self._prefixes.of(child)
            elif name == "oMath":
                runs.append(equation(child))
            elif name != "moveFrom" and not name.endswith("Pr"):
                first_run = len(runs)
                self._add_inline(chosen(child) if name == "AlternateContent" else child, paragraph)
                if name == "del":
                    runs[first_run:] = [deleted("".join(runs[first_run:]))]
                elif url := self._part.url(child.get(f"{R}id")) or linked_by(child.get(_FIELD)):
                    paragraph.link(first_run, url)
        return prefix

    def _add_run(self, run: Element, paragraph: Paragraph) -> None:
        style = None
        for child in run:
            tag = child.tag
            if tag == _RUN_STYLE:
                style = child
            elif tag == _TEXT:
                text = child.text or ""
                paragraph.runs.append(text if style is None else _styled(text, style))
            else:
                self._add_special(local_name(tag), child, paragraph)

    def _add_special(self, name: str, element: Element, paragraph: Paragraph) -> None:
        runs = paragraph.runs
        if name in _CHARACTERS:
            runs.append(_CHARACTERS[name])
        elif name == "delText":
            runs.append(element.text or "")
        elif name in ("footnoteReference", "endnoteReference"):
            runs.append(_NOTE_MARKS[name.removesuffix("Reference")].format(element.get(_ID)))
        elif name == "commentReference":
            paragraph.asides.append(self._unplaced_comments.pop(element.get(_ID), ""))
        elif name in ("drawing", "pict", "object"):
            paragraph.asides += drawn(element, self._part, self.text)
        elif name == "AlternateContent":
            self._add_run(chosen(element), paragraph)
        elif name == "instrText" and (url := linked_by(element.text)):
            paragraph.link(len(runs), url)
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


def _count(element: Element, properties: str, name: str, default: int) -> int:
    for group in element.iterchildren(W + properties):
        for setting in group.iterchildren(W + name):
            return min(int(setting.get(VAL, default)), 64)
    return default


def _styled(text: str, style: Element) -> str:
    for mark in style:
        name, value = local_name(mark.tag), mark.get(VAL, "1")
        if name == "vertAlign" and value in _SCRIPTS:
            text = text.translate(_SCRIPTS[value])
        elif name == "rFonts" and mark.get(f"{W}ascii") == "Symbol":
            text = text.translate(SYMBOL_FONT)
        elif value in ("0", "false", "off") or not text.strip():
            continue
        elif name in ("strike", "dstrike"):
            text = struck(text)
        elif name == "vanish":
            text = f"[hidden: {text}]"
    return text


def _form_value(field: Element) -> str:
    """The state of a check box or a drop-down list, neither of which leaves any text."""
    if (box := field.find(f".//{W}checkBox")) is not None:
        states = [*box.iterchildren(f"{W}checked"), *box.iterchildren(f"{W}default")]
        return "☒" if states and states[0].get(VAL) not in ("0", "false") else "☐"
    entries = [entry.get(VAL, "") for entry in field.iter(f"{W}listEntry")]
    picked = next((int(result.get(VAL, 0)) for result in field.iter(f"{W}result")), 0)
    return "".join(entries[picked : picked + 1])
