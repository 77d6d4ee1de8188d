"""A file or a message inside its signature (CMS: .p7m). The signature is not checked."""

from __future__ import annotations

import re

from asn1crypto import cms, pem

from ...data.blob import Blob
from ...data.media_types.names import EML
from ...data.payload import Payload
from ...document.model import Document, InnerFile, Note, plain
from ...errors import FileError, UnsupportedFileError
from ..budget import Budget
from ..damage import damage
from .base64_parts import content_and_footer
from .letter import encrypted

_ENCRYPTED = ("enveloped_data", "encrypted_data", "authenticated_enveloped_data")
_MIME_ENTITY = re.compile(rb"(?i)(?:[\w-]+:.*\n(?:[ \t].*\n)*){0,100}?content-type:")
_SUFFIX = re.compile(r"(?i)\.p7[ms]$")


def read(blob: Blob, budget: Budget) -> Document:
    with damage(ValueError, TypeError, of="a signed file"):
        content = _content(blob.payload.data)
    if not content:
        raise UnsupportedFileError(
            "it is only a signature or a certificate: attach the file that was signed"
        )
    budget.spend(members=1, size=len(content))
    if is_mime(content):
        inner = Blob(Payload(content), EML, "message.eml")
    else:
        inner = Blob.of(Payload(content), _SUFFIX.sub("", blob.name) or "content")
    remark = Note("remark", plain("Digitally signed. The signature was not checked"))
    return Document.of([remark, InnerFile(inner)])


def signed_content(data: bytes) -> bytes | None:
    """None for what is not a signature around something. Encrypted data is refused."""
    try:
        return _content(data)
    except FileError:
        raise
    except (ValueError, TypeError):
        return None


def is_mime(content: bytes) -> bool:
    return bool(_MIME_ENTITY.match(content[:65536]))


def _content(data: bytes) -> bytes | None:
    if data.lstrip().startswith(b"-----BEGIN"):
        data = pem.unarmor(data)[2]
    elif data.startswith(b"M"):  # the first byte of every such file, in base64
        data = content_and_footer(data)[0]
    info = cms.ContentInfo.load(data)
    kind = info["content_type"].native
    if kind in _ENCRYPTED:
        raise encrypted()
    if kind == "compressed_data":
        raise UnsupportedFileError("it is compressed S/MIME: save its content and attach that")
    if kind != "signed_data":
        return None
    content = info["content"]["encap_content_info"]["content"].native
    return content if isinstance(content, bytes) else None
