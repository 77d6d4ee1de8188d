"""HTML as Markdown: all the text that a reader sees, with its tables, links and inline pictures."""

from __future__ import annotations

import re
from collections.abc import Callable
from urllib.parse import unquote_to_bytes

import pybase64
from lxml import etree

from ..blob import Blob
from ..document.reading import Reading
from ..errors import DamagedFileError
from . import text
from .budget import SLICE, check_markup
from .draft import SUBSCRIPT, SUPERSCRIPT, Draft, Paragraph, joined

Element = etree._Element
FindPicture = Callable[[str, str], str | None]
"""Given an image's address and alt text, its token if the image travels with the page."""

_DECLARED_CHARSET = re.compile(
    rb"""(?i)<(?:meta[^>]*?charset|\?xml[^>]*?encoding)\s*=\s*["']?\s*([\w-]+)"""
)
_DOCUMENT_END = re.compile(r"(?i)</(?:body|html)\s*>")
_FORMATTING_TAG = re.compile(r"(?i)</?(?:b|big|center|div|em|font|i|small|span|strong|u)\b[^<>]*>")
_NOT_SHOWN = {"script", "style", "template", "annotation", "rp"}
_BLOCKS = {
    *("address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details"),
    *("div", "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "h1", "h2", "h3"),
    *("h4", "h5", "h6", "header", "hr", "legend", "li", "main", "nav", "ol", "p", "pre"),
    *("section", "summary", "table", "td", "th", "title", "tr", "ul"),
}
_SET_APART = {"button", "label", "option", "rt", "text", "textarea"}
_SCRIPTS = {"sup": SUPERSCRIPT, "sub": SUBSCRIPT}
_FORMULAS = {
    "mfrac": r"\frac{{{0}}}{{{1}}}",
    "mroot": r"\sqrt[{1}]{{{0}}}",
    **dict.fromkeys(("msup", "mover"), "{0}^{{{1}}}"),
    **dict.fromkeys(("msub", "munder"), "{0}_{{{1}}}"),
    **dict.fromkeys(("msubsup", "munderover"), "{0}_{{{1}}}^{{{2}}}"),
}
_MAX_SPAN = 100


def read(blob: Blob, budget: object) -> Reading:
    draft = Draft()
    return draft.reading(markdown(decode(blob.payload.data, blob.charset), draft))


def decode(data: bytes, charset: str | None = None) -> str:
    declared = _DECLARED_CHARSET.search(data, 0, 8192)
    # A declaration that can be read as ASCII is not in UTF-16, whatever it says.
    if not charset and declared and not declared[1].lower().startswith(b"utf-16"):
        charset = declared[1].decode()
    return text.decode(data, charset)


def markdown(html: str, draft: Draft, find_picture: FindPicture | None = None) -> str:
    check_markup(sum(html.count("<", at, at + SLICE) for at in range(0, len(html), SLICE)))
    root = _parse(html)
    if root is None:
        return ""
    if next(root.iter("script"), None) is not None and not _has_text(root):
        draft.lose("whatever its scripts would show")
    return _Page(draft, find_picture).write(root)


def _has_text(root: Element) -> bool:
    unseen = {*_NOT_SHOWN, "noscript", "title"}
    return any(
        (item.tail or "").strip() or (item.tag not in unseen and (item.text or "").strip())
        for item in root.iter()
    )


def _parse(html: str) -> Element | None:
    html = _DOCUMENT_END.sub("", html)  # browsers show what follows; libxml2 would drop it
    for _ in range(2):
        parser = etree.HTMLParser(
            encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True
        )
        root: Element | None = etree.fromstring(html.encode(), parser)
        if not parser.error_log.filter_from_fatals():
            return root
        # Old pages never close these tags, and so nest deeper than libxml2 goes.
        html = _FORMATTING_TAG.sub(lambda tag: "<br>" * ("div" in tag[0][:5].lower()), html)
    raise DamagedFileError("its tags are nested too deeply to be read")


class _Table:
    def __init__(self, outer_blocks: list[str]) -> None:
        self.outer_blocks = outer_blocks
        self.rows: list[list[str]] = [[]]
        self._covered_until: dict[int, int] = {}

    def add(self, content: str, cell: Element) -> None:
        row = self.rows[-1]
        while self._covered_until.get(len(row), 0) > len(self.rows):
            row.append("")
        until = len(self.rows) + _span(cell, "rowspan")
        for offset in range(_span(cell, "colspan")):
            self._covered_until[len(row)] = until
            row.append("" if offset else content)


class _Page:
    """Walks without recursion, since pages nest deeper than Python calls do."""

    def __init__(self, draft: Draft, find_picture: FindPicture | None) -> None:
        self._draft = draft
        self._find_picture = find_picture
        self._blocks: list[str] = []
        self._paragraph = Paragraph()
        self._prefix = ""
        self._tables: list[_Table] = []
        self._next_numbers: list[int | None] = []
        self._link_starts: list[tuple[Paragraph, int]] = []
        self._preformatted = 0
        self._scripts: list[dict[int, int]] = []

    def write(self, root: Element) -> str:
        walk = etree.iterwalk(root, events=("start", "end"))
        for event, element in walk:
            tag = str(element.tag)
            if event == "end":
                self._close(tag, element)
                if tail := element.tail:
                    self._add(tail)
            elif tag in _NOT_SHOWN and "shadowrootmode" not in element.attrib:
                walk.skip_subtree()
            elif tag == "math":
                self._add(f"${element.get('alttext') or _formula(element)}$")
                walk.skip_subtree()
            else:
                self._open(tag, element)
                if words := element.text:
                    self._add(words)
        self._end_paragraph()
        return joined(self._blocks)

    def _add(self, words: str) -> None:
        runs = self._paragraph.runs
        if self._scripts and "[" not in words and runs[-1:] != ["["]:  # [1] is clear as it is
            words = words.translate(self._scripts[-1])
        if self._preformatted:
            runs.append(words)
            return
        if words[0].isspace() and runs and not runs[-1][-1].isspace():
            runs.append(" ")
        if collapsed := " ".join(words.split()):
            runs.append(collapsed + " " if words[-1].isspace() else collapsed)

    def _open(self, tag: str, element: Element) -> None:
        if tag in _BLOCKS:
            self._end_paragraph()
            self._open_block(tag, element)
        elif tag == "a":
            self._link_starts.append((self._paragraph, len(self._paragraph.runs)))
        elif tag == "br":
            self._paragraph.runs.append("\n")
        elif tag in ("img", "image"):
            address = element.get("src") or element.get("xlink:href") or element.get("href") or ""
            self._add_image(address.strip(), element.get("alt", ""))
        elif tag == "input":
            self._add(f" {_shown_value(element)} ")
        elif tag in _SCRIPTS:
            self._scripts.append(_SCRIPTS[tag])
        elif tag in ("iframe", "frame"):
            self._add_frame(element)
        elif tag in ("del", "s", "strike"):
            self._add("~~")
        elif tag in _SET_APART:
            self._add(" ")

    def _open_block(self, tag: str, element: Element) -> None:
        if tag[0] == "h" and tag[1].isdigit():
            self._prefix = "#" * int(tag[1]) + " "
        elif tag in ("ol", "ul"):
            start = element.get("start", "1")
            self._next_numbers.append(int(start) if tag == "ol" and start.isdecimal() else None)
        elif tag == "li":
            number = self._next_numbers[-1] if self._next_numbers else None
            if number is not None:
                number = (
                    int(stated[:9]) if (stated := element.get("value", "")).isdecimal() else number
                )
                self._next_numbers[-1] = number + 1
            indent = "  " * min(len(self._next_numbers) - 1, 8)
            self._prefix = indent + ("- " if number is None else f"{number}. ")
        elif tag == "blockquote":
            self._prefix = "> "
        elif tag == "pre":
            self._preformatted += 1
        elif tag == "table":
            self._tables.append(_Table(self._blocks))
            self._blocks = []
        elif tag in ("td", "th") and self._tables:
            self._move_out_of(self._tables[-1])

    def _close(self, tag: str, element: Element) -> None:
        if tag in _BLOCKS:
            self._end_paragraph()
            self._prefix = ""
            self._close_block(tag, element)
            del element[:]  # freeing the whole tree at once would hold the GIL for long
        elif tag == "a":
            paragraph, first_run = self._link_starts.pop()
            target = element.get("href", "").strip()
            if target and not target.lower().startswith(("#", "javascript:", "data:")):
                self._paragraph.link(first_run if paragraph is self._paragraph else 0, target)
        elif tag in ("del", "s", "strike"):
            self._add("~~")
        elif tag in _SCRIPTS:
            self._scripts.pop()
        elif tag in _SET_APART:
            self._add(" (selected) " if "selected" in element.attrib else " ")

    def _close_block(self, tag: str, element: Element) -> None:
        if tag in ("ol", "ul"):
            self._next_numbers.pop()
        elif tag == "pre":
            self._preformatted -= 1
        elif tag in ("td", "th") and self._tables:
            self._tables[-1].add(joined(self._blocks), element)
            self._blocks = []
        elif tag == "tr" and self._tables:
            self._tables[-1].rows.append([])
        elif tag == "table":
            table = self._tables.pop()
            self._move_out_of(table)
            self._blocks = table.outer_blocks
            self._blocks.append(self._draft.table(table.rows))

    def _move_out_of(self, table: _Table) -> None:
        """A caption, or other text between the cells, goes before the table."""
        table.outer_blocks += self._blocks
        self._blocks = []

    def _end_paragraph(self) -> None:
        paragraph = self._paragraph
        if not (paragraph.runs or paragraph.links or paragraph.asides):
            return
        if self._preformatted:
            paragraph.runs = ["```\n", "".join(paragraph.runs).strip("\n"), "\n```"]
        if written := paragraph.text(self._prefix):
            self._blocks.append(written)
            self._prefix = ""
        self._paragraph = Paragraph()

    def _add_frame(self, frame: Element) -> None:
        if page := frame.get("srcdoc"):
            self._end_paragraph()
            self._blocks.append(markdown(page, self._draft, self._find_picture))
        elif frame.get("src"):
            self._draft.lose("pages that it shows in frames but does not hold")

    def _add_image(self, address: str, alt: str) -> None:
        if address[:5].lower() == "data:":
            token = self._inline_picture(address, alt)
        else:
            token = self._find_picture(address, alt) if self._find_picture else None
            if address and not token:
                self._draft.lose("pictures that it links to but does not hold")
        if token or alt.strip():
            self._paragraph.asides.append(token or f"[image: {' '.join(alt.split())}]")

    def _inline_picture(self, address: str, alt: str) -> str | None:
        header, _, content = address.partition(",")
        data = unquote_to_bytes(content)
        if header.lower().endswith(";base64"):
            try:
                data = pybase64.b64decode(data + b"==")
            except ValueError:
                self._draft.lose("a damaged picture")
                return None
        return self._draft.picture(data, alt=alt)


def _formula(element: Element) -> str:
    """MathML on one line. Its text alone would turn a half into 12."""
    tag = str(element.tag)
    parts = [_formula(child) for child in element if not str(child.tag).startswith("annotation")]
    if tag in _FORMULAS:
        return _FORMULAS[tag].format(*parts, "", "", "")
    inside = (element.text or "").strip() + {"mtable": r" \\ ", "mtr": " & "}.get(tag, "").join(
        parts
    )
    return rf"\sqrt{{{inside}}}" if tag == "msqrt" else inside


def _shown_value(field: Element) -> str:
    kind = field.get("type", "").lower()
    if kind in ("checkbox", "radio"):
        return "☐" if field.get("checked") is None else "☒"
    return "" if kind in ("hidden", "password") else field.get("value", "")


def _span(cell: Element, attribute: str) -> int:
    stated = cell.get(attribute, "").strip()
    return max(1, min(int(stated[:9]), _MAX_SPAN)) if stated.isdecimal() else 1
