"""How a `Document` looks in a notebook: the start of it, with places. All text is escaped."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Iterable
from dataclasses import replace
from html import escape

from ..data.media_types import detect, names
from ..data.payload import Payload
from .inline import line
from .losses import sentences
from .model import Block, Document, Embedded, Figure, Grid, Heading, InnerFile, Table

_MAX_BLOCKS, _MAX_ROWS, _MAX_COLUMNS, _MAX_LOSSES = 40, 8, 10, 10
_MAX_TEXT, _MAX_CELL = 600, 80
_MAX_PICTURE_BYTES = 50_000
_LINE = "1px solid #8886"
_LEFT = "text-align:left;vertical-align:top;padding:3px 8px"
_TEXT = "white-space:pre-wrap;overflow-wrap:anywhere"
_QUIET = "opacity:.7;font-size:85%"


def summary(document: Document) -> str:
    """Such as "report.pdf: 12 pages, 80 blocks, 2 tables, 1 loss"."""
    blocks = document.blocks
    locations = list(dict.fromkeys(one.location for one in document.sections if one.location))
    counts = {
        kind: sum(at.kind == kind for at in locations)
        for kind in ("page", "slide", "sheet", "chapter")
    }
    counts |= {"block": len(blocks), "table": len(document.tables), "loss": len(document.lost)}
    said = (_counted(count, noun) for noun, count in counts.items() if count or noun == "block")
    return (name := _name(document)) + ": " * bool(name) + ", ".join(said)


def html_of(document: Document) -> str:
    blocks, lost = document.blocks, sentences(document.lost)
    name = _name(document)
    rows = "".join(
        f'<tr style="border-top:{_LINE};background:none">'
        f'<td style="{_LEFT};{_QUIET}">{_cut(_place(block, name), _MAX_CELL)}</td>'
        f'<td style="{_LEFT}">{_block(block)}</td></tr>'
        for block in blocks[:_MAX_BLOCKS]
    )
    losses = "".join(f"<div>Lost: {_cut(one)}</div>" for one in lost[:_MAX_LOSSES])
    return (
        f'<div style="border:{_LINE};border-radius:6px;padding:8px;max-height:40em;overflow:auto">'
        f"<div><b>{_cut(summary(document))}</b></div>"
        f"{losses}{_more(len(lost) - _MAX_LOSSES, 'loss')}"
        f'<table style="border-collapse:collapse;margin:6px 0">{rows}</table>'
        f"{_more(len(blocks) - _MAX_BLOCKS, 'block')}</div>"
    )


def _name(document: Document) -> str:
    files = (block.place.file for section in document.sections for block in section.blocks)
    return next(filter(None, files), "")


def _place(block: Block, name: str) -> str:
    inner = (block.place.file or "").removeprefix(name).lstrip("/")
    return str(replace(block.place, file=inner or None))


def _block(block: Block) -> str:
    match block:
        case Heading(level, text):
            return f'<b style="font-size:{max(130 - 10 * level, 100)}%">{_cut(line(text))}</b>'
        case Table() | Grid():
            return _table(block)
        case Figure():
            return _picture(block) + _quiet(f"[{block.label or 'picture'}]")
        case InnerFile(blob):
            return _quiet(f"[{blob.name} is not read: {block.why_unread}]")
    return f'<div style="{_TEXT}">{_cut(block.markdown().strip())}</div>'


def _table(table: Table | Grid) -> str:
    if isinstance(table, Grid):  # whose millions of cells need not be parsed
        count = sum(len(lines.indices) for lines in table.lines)
        rows = replace(table, lines=table.lines[:1]).rows()
    else:
        count = len(rows := table.rows())
    shown = "".join(
        f"<tr>{_cells('td' if at else 'th', row[:_MAX_COLUMNS])}</tr>"
        for at, row in enumerate(rows[:_MAX_ROWS])
    )
    more = _more(count - _MAX_ROWS, "row")
    more += _more(max(map(len, rows), default=0) - _MAX_COLUMNS, "column")
    return f'<table style="border-collapse:collapse;margin:0">{shown}</table>{more}'


def _cells(tag: str, texts: Iterable[str]) -> str:
    opening = f'<{tag} style="{_LEFT};border:{_LINE}">'
    return "".join(f"{opening}{_cut(text, _MAX_CELL)}</{tag}>" for text in texts)


def _picture(figure: Figure) -> str:
    """Only one that is at hand and small: showing a document converts nothing."""
    picture = figure.picture
    if not isinstance(picture, Embedded) or len(picture.data) > _MAX_PICTURE_BYTES:
        return ""
    if (kind := detect(Payload(picture.data))) not in (names.PNG, names.JPEG):
        return ""
    url = f"data:{kind};base64,{b64encode(picture.data).decode()}"
    return f'<img alt="" style="max-width:240px;max-height:160px" src="{url}">'


def _more(count: int, noun: str) -> str:
    return _quiet(f"and {_counted(count, f'more {noun}')}") if count > 0 else ""


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("es" if noun.endswith("s") else "s") * (count != 1)


def _quiet(text: str) -> str:
    return f'<div style="{_QUIET}">{_cut(text)}</div>'


def _cut(text: str, most: int = _MAX_TEXT) -> str:
    # A notebook would take the text between two amounts of dollars for a formula.
    return escape(text[:most] + "…" * (len(text) > most)).replace("$", "<span>$</span>")
