"""Jupyter notebooks (formats 3 and 4): the cells, and one rendering of each output."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any, TypeAlias

from ...data.blob import Blob
from ...document.losses import Loss
from ...document.model import Block, Document, Embedded, Figure, Heading, Note, Verbatim, plain
from ..budget import Budget
from ..damage import damage
from . import markdown, plain_text

Json: TypeAlias = dict[str, Any]

_PICTURES = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/bmp")
_TYPES_OF_FORMAT_3 = {
    "png": "image/png",
    "jpeg": "image/jpeg",
    "svg": "image/svg+xml",
    "html": "text/html",
    "latex": "text/latex",
    "text": "text/plain",
}
_TERMINAL_CODE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\))")
# What Python prints for an object that has nothing to say as text.
_PLACEHOLDER = re.compile(r"<(?:Figure size .*|[\w.]+ (?:object|(?:object )?at 0x\w+))>")
_INTERACTIVE = re.compile(r"plotly|vega|widget-view|bokehjs_exec|holoviews_exec")


def read(blob: Blob, budget: Budget) -> Document:
    source, lost = plain_text.decode(blob.payload.data, blob.charset)
    try:
        # These are what JSON of another shape raises.
        with damage(LookupError, TypeError, AttributeError, RecursionError, of="a notebook"):
            return Document.of(_cells(json.loads(source), lost), lost)
    except json.JSONDecodeError:  # as with the marks of a merge conflict, which a model can read
        return plain_text.read(blob, budget)


def _cells(notebook: Json, lost: list[Loss]) -> Iterator[Block]:
    about = notebook.get("metadata") or {}
    language = (about.get("language_info") or {}).get("name")
    language = language or (about.get("kernelspec") or {}).get("language") or ""
    sheets = notebook.get("worksheets", [notebook])
    for number, cell in enumerate((cell for sheet in sheets for cell in sheet["cells"]), start=1):
        kind, source = cell["cell_type"], _joined(cell.get("source") or cell.get("input"))
        if not (source.strip() or cell.get("outputs")):
            continue
        run = cell.get("execution_count") or cell.get("prompt_number")
        yield _remark(f"Cell {number}" + (f", In [{run}]" if run else ""))
        if kind == "markdown":
            yield from markdown.blocks(source, lost, _attached(cell))
        elif kind == "heading":
            yield Heading(int(cell.get("level", 1)), source)
        else:
            yield Verbatim(source, str(cell.get("language", language)) if kind == "code" else "")
        if outputs := [
            one for output in cell.get("outputs") or () for one in _output(output, lost)
        ]:
            yield from (_remark("Output"), *outputs)


def _attached(cell: Json) -> dict[str, str]:
    return {
        f"attachment:{name}": _data_url(kind, content)
        for name, forms in (cell.get("attachments") or {}).items()
        for kind, content in forms.items()
    }


def _output(output: Json, lost: list[Loss]) -> Iterator[Block]:
    if "ename" in output:
        trace = _printed("\n".join(output.get("traceback") or ()))
        summary = _printed(f"{output['ename']}: {output.get('evalue', '')}")
        yield Verbatim(trace if summary in trace else f"{trace}\n{summary}", "")
        return
    older = {kind: output[key] for key, kind in _TYPES_OF_FORMAT_3.items() if key in output}
    yield from _rendering(output.get("data", older), lost)


def _rendering(forms: Json, lost: list[Loss]) -> Iterator[Block]:
    """The richest. Plain text is often cut to a terminal's width, where HTML is not."""
    words = _printed(_joined(forms.get("text/plain")))
    if kind := next((kind for kind in _PICTURES if kind in forms), None):
        yield from markdown.decoded(_data_url(kind, forms[kind]), "", lost)
        return
    if "image/svg+xml" in forms:
        yield Figure(Embedded(_joined(forms["image/svg+xml"]).encode(), "picture.svg"))
        return
    if any(map(_INTERACTIVE.search, forms)):
        lost.append(Loss("pictures", "interactive charts and widgets"))
    elif "text/markdown" in forms:
        yield from markdown.blocks(_joined(forms["text/markdown"]), lost, {})
        return
    elif "text/html" in forms:
        from ..web import html

        if shown := html.blocks(_joined(forms["text/html"]), lost):
            yield from shown
            return
    if (words.strip() and not _PLACEHOLDER.fullmatch(words)) or set(forms) == {"text/plain"}:
        yield Verbatim(words, "")
    elif "text/latex" in forms:
        yield Verbatim(_joined(forms["text/latex"]))
    elif "application/json" in forms:
        yield Verbatim(json.dumps(forms["application/json"], ensure_ascii=False), "json")
    elif "application/pdf" in forms:
        yield from markdown.decoded(
            _data_url("application/pdf", forms["application/pdf"]), "", lost
        )


def _printed(output: str) -> str:
    """As a terminal leaves it: without colours, and with the last state of a progress bar."""
    lines = _TERMINAL_CODE.sub("", output).split("\n")
    return "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in lines).replace("\b", "")


def _data_url(kind: str, content: str | list[str]) -> str:
    data = _joined(content)
    return f"data:{kind}{'' if data.lstrip().startswith('<') else ';base64'},{data}"


def _joined(lines: str | list[str] | None) -> str:
    """JSON can spell half of a surrogate pair, which no encoding can carry."""
    whole = lines if isinstance(lines, str) else "".join(lines or ())
    return whole.encode(errors="replace").decode()


def _remark(words: str) -> Note:
    return Note("remark", plain(words))
