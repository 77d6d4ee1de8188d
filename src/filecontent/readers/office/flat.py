"""Flat OpenDocument, which is one XML file, as the members of the zipped form."""

from __future__ import annotations

from base64 import b64decode
from io import BytesIO
from zipfile import ZipFile

from lxml import etree
from lxml.etree import Element

_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_HREF = "{http://www.w3.org/1999/xlink}href"


def zipped(root: Element) -> bytes:
    whole = BytesIO()
    with ZipFile(whole, "w") as archive:
        for number, binary in enumerate(list(root.iter(f"{_OFFICE}binary-data")), start=1):
            _move_out(binary, path := f"object {number}")
            archive.writestr(path, b64decode(binary.text or ""))
        # Backwards, so that an object leaves before the one that holds it.
        for number, inner in enumerate(reversed(root.findall(".//{*}object/*")), start=1):
            if etree.QName(inner).localname in ("document", "math"):
                _move_out(inner, path := f"document {number}")
                archive.writestr(f"{path}/content.xml", etree.tostring(inner, with_tail=False))
        if root.find(f"{_OFFICE}scripts//{{*}}source-code") is not None:
            archive.writestr("Basic/script-lc.xml", b"")
        body = root.findall(f"{_OFFICE}body")
        for element in body:
            root.remove(element)
        archive.writestr("styles.xml", etree.tostring(root, encoding="utf-8"))
        etree.strip_elements(root, f"{_OFFICE}master-styles")
        root.extend(body)
        archive.writestr("content.xml", etree.tostring(root, encoding="utf-8"))
    return whole.getvalue()


def _move_out(element: Element, path: str) -> None:
    if (holder := element.getparent()) is not None:
        holder.remove(element)
        holder.set(_HREF, path)
