"""Internet mail (EML), and web pages saved in its format (MHTML)."""

from __future__ import annotations

import binascii
import codecs
import re
from collections.abc import Iterator
from email import errors
from email.header import decode_header
from email.message import Message
from email.parser import BytesFeedParser
from email.policy import Compat32
from email.utils import collapse_rfc2231_value
from typing import NamedTuple, cast

from ...data.blob import Blob
from ...data.media_types import extension
from ...data.media_types.names import EML
from ...document.losses import Loss
from ...document.model import Block, Blocks, Document, Note, Verbatim
from ...errors import DamagedFileError, LockedFileError
from ..budget import Budget
from ..damage import damage
from .base64_parts import content_and_footer
from .letter import ENCRYPTED_INSIDE, Attachment, Letter, decode, encrypted, fields

_HEADERS = ("From", "To", "Cc", "Bcc", "Reply-To", "Date", "Subject")
_TRANSFER = "Content-Transfer-Encoding"
_FEED_BYTES = 64 * 1024
_CUT_SHORT = (errors.CloseBoundaryNotFoundDefect, errors.StartBoundaryNotFoundDefect)
_HEAD = re.compile(rb"(?:[^\r\n]+\r?\n)*+")
_HEADER_NAME = re.compile(rb"([!-9;-~]+)[ \t]*:")
_KNOWN_HEADER = re.compile(
    rb"(?i)from|to|b?cc|reply-to|date|subject|message-id|mime-version|content-[\w-]+|x-[\w-]+"
)
_SIGNATURES = {"application/pgp-signature", "application/pkcs7-signature"}
_PAGE_PART = re.compile(r"^text/css$|(?:java|ecma|j)script$|\bfont")
_PAGE_PART_NAME = re.compile(r"(?i)\.(?:css|m?js|woff2?|[ot]tf|eot)$")
_UNSEEN = re.compile(rb"(?i)<(?:style|title)\b[^<]*|<[^<>]*>|&nbsp;")
_ENCODED_WORDS = re.compile(r"=\?[^?\s]+\?[BbQq]\?[^?]*\?=(?:\s*=\?[^?\s]+\?[BbQq]\?[^?]*\?=)*")


class _RawHeaders(Compat32):
    """The newer policies are ten times slower, and replace the bytes that they cannot decode."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        return value


class _Leaf(NamedTuple):
    """A body, an attachment or an enclosed message."""

    entity: Message
    data: bytes
    footer: bytes = b""


@damage(binascii.Error, errors.MessageError, of="mail")
def read(blob: Blob, budget: Budget) -> Document:
    data = blob.payload.data
    lost: list[Loss] = []
    if is_wide := 0 in data[:4]:  # UTF-16, as Notepad and PowerShell save it
        data = decode(data, None, lost).encode()
    message = _parsed(_mended(data.removeprefix(codecs.BOM_UTF8).lstrip()), budget)
    if not (message.keys() or message.get_unixfrom()):
        raise DamagedFileError("it is not really mail: it has no headers")
    entities = list(message.walk())
    if any(isinstance(defect, _CUT_SHORT) for one in entities for defect in one.defects):
        lost.append(
            Loss(
                "damage", "perhaps its end: one of its parts is not closed, so it may be cut short"
            )
        )
        _drop_half_byte(entities[-1])
    for entity in entities:
        if entity.get_content_maintype() == "multipart" and not entity.is_multipart():
            entity.set_type("text/plain")  # its boundary is nowhere to be found
        is_text = entity.get_content_maintype() == "text"
        if is_wide and is_text and _transfer(entity) not in ("base64", "quoted-printable"):
            entity.set_param("charset", "utf-8")
    return Document.of(_message(message, lost, budget), lost)


def _mended(data: bytes) -> bytes:
    """The parser ends the headers at a space before a colon, or at a line folded without one."""
    head = _HEAD.match(data)
    lines = head[0].splitlines(keepends=True) if head else []
    names = [_HEADER_NAME.match(line) for line in lines]
    known = [at for at, name in enumerate(names) if name and _KNOWN_HEADER.fullmatch(name[1])]
    mended = lines[: known[-1] + 1] if known else []
    size = sum(map(len, mended))
    for at, line in enumerate(mended):
        if name := names[at]:
            mended[at] = name[1] + b":" + line[name.end() :]
        elif at and not line[:1].isspace():
            mended[at] = b" " + line
    return data if mended == lines[: len(mended)] else b"".join(mended) + data[size:]


def _drop_half_byte(last: Message) -> None:
    """Base64 that is cut may end in a digit that spells no whole byte."""
    encoded = last.get_payload()
    if _transfer(last) == "base64" and isinstance(encoded, str):
        digits = "".join(encoded.split())
        if len(digits) % 4 == 1 and digits.isascii() and " " not in encoded:
            last.set_payload(encoded.rstrip()[:-1])


def _parsed(data: bytes, budget: Budget) -> Message:
    def new_entity(**_: object) -> Message:
        entities.append(Message(policy))
        budget.check(members=len(entities) // 2)  # the other half may be bodies and wrappers
        return entities[-1]

    entities: list[Message] = []
    policy = _RawHeaders()
    parser = BytesFeedParser(new_entity, policy=policy)
    try:
        for at in range(0, len(data), _FEED_BYTES):
            piece = data[at : at + _FEED_BYTES]
            is_base64 = entities and _transfer(entities[-1]) == "base64"
            parser.feed(_unwrapped(piece) if is_base64 else piece)
        return parser.close()
    except RecursionError:
        budget.check(depth=len(entities))
        raise


def _unwrapped(piece: bytes) -> bytes:
    """The middle of a large attachment as one line, since the parser's time goes by lines."""
    has_other_lines = any(sign in piece for sign in b"-:_ ")  # a boundary, a header or a footer
    first, last = piece.find(b"\n") + 1, piece.rfind(b"\n")
    if has_other_lines or last < first:
        return piece
    return piece[:first] + piece[first:last].translate(None, b"\r\n") + piece[last:]


def _transfer(entity: Message) -> str:
    return entity.get(_TRANSFER, "").strip().lower()


def _message(message: Message, lost: list[Loss], budget: Budget) -> Blocks:
    letter = Letter(
        lost, is_page=message.get_content_subtype() == "related" and "To" not in message
    )
    charset = next(filter(None, message.get_charsets()), None)
    bodies: list[_Leaf] = []
    after: list[Block] = []
    for leaf in _leaves(message, budget, is_whole=True):
        entity = leaf.entity
        if _is_body(entity):
            bodies.append(leaf)
        elif entity.is_multipart() and not leaf.data:
            budget.spend(members=1)
            with budget:
                after += [_enclosed(inner, lost, budget) for inner in _children(entity)]
        elif entity.get_content_type().replace("/x-", "/") not in _SIGNATURES:
            budget.spend(members=1, size=len(leaf.data))
            letter.attachments.append(_attachment(leaf, charset, lost))
        if leaf.footer:
            after.append(Verbatim(decode(leaf.footer, entity.get_content_charset(), lost).strip()))
    headers = {key: _header(", ".join(message.get_all(key, [])), charset, lost) for key in _HEADERS}
    return letter.blocks(headers, *(b for leaf in bodies for b in _body(leaf, letter)), *after)


def _enclosed(message: Message, lost: list[Loss], budget: Budget) -> Note:
    try:
        blocks = _message(message, lost, budget)
    except LockedFileError:
        lost.append(ENCRYPTED_INSIDE)
        blocks = fields({key: _header(message.get(key, ""), None, lost) for key in _HEADERS})
    # The blocks of a delivery report are parsed as messages that have only headers.
    blocks = blocks or tuple(
        field for name, raw in message.items() for field in fields({name: _header(raw, None, lost)})
    )
    return Note("attached message", blocks)


def _leaves(entity: Message, budget: Budget, is_whole: bool = False) -> Iterator[_Leaf]:
    """Of a body in several forms, the richest."""
    kind = entity.get_content_type()
    if kind == "multipart/encrypted":
        raise encrypted()
    if is_whole and (kind.endswith("pkcs7-mime") or entity.get_filename() == "smime.p7m"):
        yield from _signed_leaves(_leaf(entity), budget)
        return
    if not (kind.startswith("multipart/") and entity.is_multipart()):
        yield _leaf(entity)
        return
    leaves = [leaf for child in _children(entity) for leaf in _leaves(child, budget)]
    if kind == "multipart/alternative" and any(map(_is_rich_body, leaves)):
        leaves = [leaf for leaf in leaves if _is_rich_body(leaf) or not _is_body(leaf.entity)]
    yield from leaves


def _signed_leaves(leaf: _Leaf, budget: Budget) -> Iterator[_Leaf]:
    from .signed import is_mime, signed_content

    content = signed_content(leaf.data)
    if content and is_mime(content):
        with budget:
            leaves = list(_leaves(_parsed(content, budget), budget, is_whole=True))
        yield from leaves
    elif content or leaf.entity.get_param("smime-type") == "signed-data":
        yield leaf
    else:
        raise encrypted()


def _leaf(entity: Message) -> _Leaf:
    if _transfer(entity) != "base64":
        return _Leaf(entity, _content(entity))
    # A message in base64 is against the standard, yet common. The parser took it for a body.
    holder = _children(entity)[0] if entity.is_multipart() else entity
    if holder is not entity and holder.keys():  # it only claims to be
        return _Leaf(entity, b"")
    del holder[_TRANSFER]  # so that the payload comes as it is
    return _Leaf(entity, *content_and_footer(_content(holder)))


def _content(entity: Message) -> bytes:
    return cast(bytes, entity.get_payload(decode=True) or b"")


def _children(entity: Message) -> list[Message]:
    return cast(list[Message], entity.get_payload())


def _is_body(entity: Message) -> bool:
    is_attached = entity.get_filename() or entity.get_content_disposition() == "attachment"
    return entity.get_content_type() in ("text/plain", "text/html") and not is_attached


def _is_rich_body(leaf: _Leaf) -> bool:
    """Where the HTML is only pictures on a server, the plain form alone has the words."""
    is_html = _is_body(leaf.entity) and leaf.entity.get_content_subtype() == "html"
    return is_html and bool(_UNSEEN.sub(b"", leaf.data).strip())


def _body(leaf: _Leaf, letter: Letter) -> Blocks:
    charset = leaf.entity.get_content_charset()
    if leaf.entity.get_content_subtype() == "html":
        return letter.from_html(leaf.data, charset)
    words = decode(leaf.data, charset, letter.lost).strip("\n")
    return (Verbatim(words),) if words else ()


def _attachment(leaf: _Leaf, header_charset: str | None, lost: list[Loss]) -> Attachment:
    entity = leaf.entity
    kind, charset = entity.get_content_type(), entity.get_content_charset()
    stated = entity.get_param("filename", header="Content-Disposition") or entity.get_param("name")
    location = _header(entity.get("Content-Location", ""), None, lost).strip()
    name = (
        _header(collapse_rfc2231_value(stated or ""), header_charset, lost).replace("\n", "")
        or location.partition("?")[0].rpartition("/")[2]
        or ("message" if kind == EML else "attachment") + extension(kind)
    )
    addresses = (f"cid:{entity.get('Content-ID', '').strip().strip('<>')}", location)
    declared = f"{kind}; charset={charset}" if charset else kind
    is_linked = bool(location) and entity.get_content_disposition() != "attachment"
    is_page_part = is_linked and bool(_PAGE_PART.search(kind) or _PAGE_PART_NAME.search(name))
    return Attachment(
        leaf.data, name.strip(), declared, tuple(filter(None, addresses)), is_page_part
    )


def _header(value: str, charset: str | None, lost: list[Loss]) -> str:
    """A header's text: bytes in UTF-8 or the body's `charset`, or words that name their own."""

    def decoded(words: re.Match[str]) -> str:
        pieces = decode_header(words[0])
        return "".join(p if isinstance(p, str) else decode(p, label, lost) for p, label in pieces)

    raw = value.encode(errors="surrogateescape")
    try:
        value = raw.decode().replace("\r", "")
    except UnicodeDecodeError:
        value = decode(raw, charset, lost)
    return _ENCODED_WORDS.sub(decoded, value)
