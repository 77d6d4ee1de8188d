"""Internet mail (EML), and web pages saved in its format (MHTML)."""

from __future__ import annotations

import re
from collections.abc import Iterator
from email import errors
from email.feedparser import BytesFeedParser
from email.header import decode_header
from email.message import Message
from email.policy import Compat32
from email.utils import collapse_rfc2231_value
from typing import cast

from ...errors import DamagedFileError, LockedFileError
from ...media_types import extension
from ...media_types.names import EML
from .. import text
from ..budget import SLICE, Budget
from ..draft import Draft
from . import base64_parts
from .letter import Attachment, Letter, enclosure

_HEADERS = ("From", "To", "Cc", "Bcc", "Reply-To", "Date", "Subject")
_CUT_SHORT = (errors.CloseBoundaryNotFoundDefect, errors.StartBoundaryNotFoundDefect)
_SIGNATURES = {"application/pgp-signature", "application/pkcs7-signature"}
_UNSEEN = re.compile(rb"(?i)<(?:style|title)\b[^<]*|<[^<>]*>|&nbsp;")
_ENCODED_WORDS = re.compile(r"=\?[^?\s]+\?[BbQq]\?[^?]*\?=(?:\s*=\?[^?\s]+\?[BbQq]\?[^?]*\?=)*")


class _RawHeaders(Compat32):
    """The newer policies are ten times slower, and replace the bytes that they cannot decode."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        return value


def written(data: bytes, draft: Draft, budget: Budget) -> str:
    def new_part(**_: object) -> Message:
        parts.append(Message(policy))
        budget.check(members=len(parts) // 2)  # the other half may be bodies and wrappers
        return parts[-1]

    parts: list[Message] = []
    policy = _RawHeaders()
    parser = BytesFeedParser(new_part, policy=policy)
    is_wide = 0 in data[:4]  # UTF-16, as Notepad and PowerShell save it
    data = (text.decode(data).encode() if is_wide else data).removeprefix(b"\xef\xbb\xbf").lstrip()
    try:
        for at in range(0, len(data), SLICE // 4):
            piece = data[at : at + SLICE // 4]
            parser.feed(_unwrapped(piece) if parts and _is_base64(parts[-1]) else piece)
        message = parser.close()
    except RecursionError:
        budget.check(depth=len(parts))
        raise
    if not message.keys():
        raise DamagedFileError("it is not really mail: it has no headers")
    if any(isinstance(defect, _CUT_SHORT) for part in parts for defect in part.defects):
        raise DamagedFileError("it is damaged or cut short: one of its parts has no end")
    for part in parts if is_wide else ():
        transfer = part.get("Content-Transfer-Encoding", "").strip().lower()
        if part.get_content_maintype() == "text" and transfer not in ("base64", "quoted-printable"):
            part.set_param("charset", "utf-8")
    return _message(message, draft, budget)


def _unwrapped(piece: bytes) -> bytes:
    """The middle of a large attachment as one line, since the parser's time goes by lines."""
    has_other_lines = any(sign in piece for sign in b"-:_ ")  # a boundary, a header or a footer
    first, last = piece.find(b"\n") + 1, piece.rfind(b"\n")
    if has_other_lines or last < first:
        return piece
    return piece[:first] + piece[first:last].translate(None, b"\r\n") + piece[last:]


def _is_base64(part: Message) -> bool:
    return part.get("Content-Transfer-Encoding", "").strip().lower() == "base64"


def _message(message: Message, draft: Draft, budget: Budget) -> str:
    letter = Letter(draft)
    charset = next(filter(None, message.get_charsets()), None)
    for name in _HEADERS:
        letter.headers[name] = _header(", ".join(message.get_all(name, [])), charset)
    bodies, enclosed, footers = [], [], []
    for part in _leaves(message):
        footers.append(_footer(part))
        if part.get_content_type() == "message/rfc822" and _is_base64(part):
            # Against the standard, yet common. The parser took the base64 for a message's body.
            data = _content(part)
            budget.spend(members=1, size=len(data))
            enclosed.append(draft.file(data, _filename(part, charset) or "message.eml", EML))
        elif part.is_multipart():
            budget.spend(members=1)
            with budget:
                enclosed += [_enclosed(inner, draft, budget) for inner in _children(part)]
        elif _is_body(part):
            bodies.append(part)
        elif part.get_content_type().replace("/x-", "/") not in _SIGNATURES:
            letter.attachments.append(_attachment(part, _filename(part, charset), budget))
    return letter.text(*(_body(part, letter) for part in bodies), *enclosed, *footers)


def _enclosed(message: Message, draft: Draft, budget: Budget) -> str:
    inner = _message(message, draft, budget)
    # The blocks of a delivery report are parsed as messages that have only headers.
    fields = "\n".join(f"{name}: {_header(value, None)}" for name, value in message.items())
    return enclosure(inner or fields)


def _leaves(part: Message) -> Iterator[Message]:
    """Bodies, attachments and enclosed messages. Of a body in several forms, the richest."""
    kind = part.get_content_type()
    is_sealed = kind.endswith("pkcs7-mime") and part.get_param("smime-type") != "signed-data"
    if kind == "multipart/encrypted" or is_sealed:
        raise LockedFileError("it is encrypted: save a decrypted copy and attach that")
    if not (kind.startswith("multipart/") and part.is_multipart()):
        yield part
        return
    leaves = [leaf for child in _children(part) for leaf in _leaves(child)]
    if kind == "multipart/alternative" and any(map(_is_rich_body, leaves)):
        leaves = [leaf for leaf in leaves if _is_rich_body(leaf) or not _is_body(leaf)]
    yield from leaves


def _children(part: Message) -> list[Message]:
    return cast(list[Message], part.get_payload())


def _is_body(part: Message) -> bool:
    is_attached = part.get_filename() or part.get_content_disposition() == "attachment"
    return part.get_content_type() in ("text/plain", "text/html") and not is_attached


def _is_rich_body(part: Message) -> bool:
    """Where the HTML is only pictures on a server, the plain form alone has the words."""
    is_html = _is_body(part) and part.get_content_subtype() == "html"
    return is_html and bool(_UNSEEN.sub(b"", _content(part)).strip())


def _body(part: Message, letter: Letter) -> str:
    data, charset = _content(part), part.get_content_charset()
    if part.get_content_subtype() == "plain":
        return text.decode(data, charset).strip("\n")
    from .. import html

    return letter.from_html(html.decode(data, charset))


def _attachment(part: Message, name: str, budget: Budget) -> Attachment:
    data, kind = _content(part), part.get_content_type()
    budget.spend(members=1, size=len(data))
    location = _header(part.get("Content-Location", ""), None).strip()
    addresses = (f"cid:{part.get('Content-ID', '').strip().strip('<>')}", location)
    name = name or location.partition("?")[0].rpartition("/")[2] or f"attachment{extension(kind)}"
    charset = part.get_content_charset()
    declared = f"{kind}; charset={charset}" if charset else kind
    return Attachment(data, name, declared, tuple(filter(None, addresses)))


def _content(part: Message) -> bytes:
    if not _is_base64(part):
        return cast(bytes, part.get_payload(decode=True) or b"")
    return base64_parts.decoded(_base64_and_footer(part)[0])


def _footer(part: Message) -> str:
    footer = _base64_and_footer(part)[1] if _is_base64(part) else ""
    raw = footer.encode(errors="surrogateescape")
    return footer and text.decode(raw, part.get_content_charset()).strip()


def _base64_and_footer(part: Message) -> tuple[str, str]:
    holder = _children(part)[0] if part.is_multipart() else part
    encoded = vars(holder)["_payload"]  # `get_payload` would replace the bytes past ASCII
    return base64_parts.without_footer(encoded) if isinstance(encoded, str) else ("", "")


def _filename(part: Message, charset: str | None) -> str:
    name = part.get_param("filename", header="Content-Disposition") or part.get_param("name") or ""
    return _header(collapse_rfc2231_value(name), charset).replace("\n", "").strip()


def _header(value: str, charset: str | None) -> str:
    """A header's text: bytes in the `charset` of the body, or words that name their own."""

    def decoded(words: re.Match[str]) -> str:
        pieces = decode_header(words[0])
        return "".join(p if isinstance(p, str) else text.decode(p, label) for p, label in pieces)

    raw = value.encode(errors="surrogateescape")
    is_utf8 = value.isascii() or text.encoding_of(raw) == "utf-8"
    return _ENCODED_WORDS.sub(decoded, text.decode(raw, "utf-8" if is_utf8 else charset))


def read(blob, budget):
    from ..draft import Draft

    draft = Draft()
    return draft.reading(written(blob.payload.data, draft, budget))
