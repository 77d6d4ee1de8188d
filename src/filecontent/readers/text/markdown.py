"""Markdown: left as it is, but for the pictures and files written into it as data URLs."""

from __future__ import annotations

import binascii
import re
from collections.abc import Iterator, Mapping
from urllib.parse import unquote, unquote_to_bytes

import pybase64

from ...data.blob import Blob
from ...data.media_types import extension
from ...data.payload import Payload
from ...document.losses import Loss
from ...document.model import Block, Document, Embedded, Figure, InnerFile, Verbatim
from ..budget import Budget
from . import plain_text
from .excerpts import excerpt

_URL = r"(?:data:[\w.+-]+/[\w.+-]+(?:;[\w=.-]+)*,|attachment:)"
_TITLE = r"""(?:\s+(?:"[^"\n]{0,999}"|'[^'\n]{0,999}'))?"""
_ALT = r"(?:[^\[\]]|\[[^\[\]]{0,999}\]){0,2000}+"
# Code comes first, since what it quotes is not shown as a picture.
_CODE = r"^[ \t]*+(?P<fence>`{3,}+|~{3,}+)[^`\n]*\n(?s:.*?)(?:^[ \t]*(?P=fence)|\Z)|`[^`\n]+`"
_DEFINITION = re.compile(
    rf"(?mi){_CODE}|^ {{0,3}}\[(?P<label>[^\[\]\n]+)\]:\s*<?(?P<url>{_URL}[^\s>]+)>?{_TITLE}[ \t]*$"
)
_USE = re.compile(
    rf"(?mi){_CODE}"
    rf"|(?P<bang>!?)\[(?P<alt>{_ALT})\]\(\s*<?(?P<url>{_URL}[^()\"'<>]++)>?"
    r"""\s*+(?:(?<=\s)(?:"[^"\n]*"|'[^'\n]*')\s*)?\)"""
    rf"|!\[(?P<shown>{_ALT})\](?!\()(?:\[(?P<label>[^\[\]\n]*)\])?"
    r"|(?P<tag><img\b[^<>]*+>)"
)
_ATTRIBUTE = re.compile(r"""\s([\w-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))""")


def read(blob: Blob, budget: Budget) -> Document:
    if stored := excerpt(blob.payload, budget):
        return stored
    document = plain_text.read(blob, budget)
    lost = list(document.lost)
    found: list[Block] = []
    for block in document.sections[0].blocks:
        found += blocks(block.text, lost, {}) if isinstance(block, Verbatim) else [block]
    return Document.of(found, lost)


def blocks(text: str, lost: list[Loss], attached: Mapping[str, str]) -> Iterator[Block]:
    """`attached` has the data URL for each "attachment:" address of a notebook's cell."""
    if not attached and "data:" not in text:
        yield Verbatim(text)
        return
    defined = {_label(m["label"]): m["url"] for m in _DEFINITION.finditer(text) if m["url"]}
    used = {_label(m["label"] or m["shown"] or "") for m in _USE.finditer(text)} & defined.keys()
    text = _DEFINITION.sub(lambda m: "" if _label(m["label"] or "") in used else m[0], text)
    start = 0
    for use in _USE.finditer(text):
        url, alt = _target(use, defined)
        url = attached.get(unquote(url.strip()), url) if attached else url
        if url[:5].lower() == "data:":
            is_link = use["url"] and not use["bang"]
            yield Verbatim((text[start : use.start()] + (alt if is_link else "")).strip("\n"))
            yield from decoded(url, alt, lost)
            start = use.end()
    yield Verbatim(text[start:].strip("\n") if start else text)


def decoded(url: str, alt: str, lost: list[Loss]) -> Iterator[Block]:
    header, _, content = url.partition(",")
    kind = header[5:].partition(";")[0].lower()
    data = unquote_to_bytes(content)
    try:
        if header.lower().endswith(";base64"):
            data = pybase64.b64decode(data + b"==")
    except binascii.Error:
        lost.append(Loss("damage", "an embedded picture or file that is damaged"))
        yield Verbatim(alt)
        return
    if kind.startswith("image/") or kind == "application/octet-stream":
        yield Figure(Embedded(data, "picture" + extension(kind)), alt)
    else:
        yield InnerFile(Blob.of(Payload(data), "embedded" + extension(kind), kind))


def _target(use: re.Match[str], defined: Mapping[str, str]) -> tuple[str, str]:
    """The address and the description. Code has neither."""
    if use["tag"]:
        found = {name.lower(): "".join(value) for name, *value in _ATTRIBUTE.findall(use["tag"])}
        return found.get("src", ""), found.get("alt", "")
    if use["shown"] is not None:
        return defined.get(_label(use["label"] or use["shown"]), ""), use["shown"]
    return use["url"] or "", use["alt"] or ""


def _label(text: str) -> str:
    return " ".join(text.casefold().split())
