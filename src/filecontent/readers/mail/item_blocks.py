"""What an Outlook item shows: its headers or fields, its body and its attachments."""

from __future__ import annotations

from ...document.losses import Loss
from ...document.model import Blocks, Note, Verbatim
from ...errors import LockedFileError
from ..budget import Budget
from . import code_pages, items
from .compressed_rtf import decompressed
from .item_fields import fields_of, moment
from .items import Item
from .letter import ENCRYPTED_INSIDE, Attachment, Letter, encrypted

_RTF_BODY, _HTML_BODY, _SENDER_SMTP = 0x1009, 0x1013, 0x5D01
_RECIPIENT_KIND, _NAME, _ADDRESS, _SMTP = 0x0C15, 0x3001, 0x3003, 0x39FE
_LONG_NAME, _MIME_TYPE, _CONTENT_ID = 0x3707, 0x370E, 0x3712
_RECIPIENT_HEADERS = {"To": (1, 0x0E04), "Cc": (2, 0x0E03), "Bcc": (3, 0x0E02)}


def blocks(message: Item, budget: Budget) -> Blocks:
    if message.string(items.CLASS).lower() == "ipm.note.smime" and not message.string(items.BODY):
        _refuse_if_encrypted(message)
    letter = Letter(message.lost)
    enclosed = []
    for item in message.attachments:
        budget.spend(members=1)
        name = item.string(_LONG_NAME, items.SHORT_NAME, _NAME) or "attachment"
        if item.enclosed:
            try:
                with budget:
                    enclosed.append(Note("attached message", blocks(item.enclosed, budget)))
            except LockedFileError:
                letter.lost.append(ENCRYPTED_INSIDE)
        elif (data := item.binary(items.DATA)) is not None:
            # A signed message is one attachment, which holds the message in MIME.
            kind = item.string(_MIME_TYPE).replace("multipart/signed", "message/rfc822")
            address = f"cid:{item.string(_CONTENT_ID)}"
            letter.attachments.append(Attachment(data, name, kind or None, (address,)))
        else:
            letter.lost.append(
                Loss(
                    "files",
                    f"the attachment {name}, which is a link or an object of another program",
                )
            )
    return letter.blocks(_headers(message), *_body(message, letter), *enclosed)


def _refuse_if_encrypted(message: Item) -> None:
    """Signed and encrypted messages have the same class, and their content in one attachment."""
    from .signed import signed_content

    if not any(signed_content(one.binary(items.DATA) or b"") for one in message.attachments):
        raise encrypted()


def _headers(message: Item) -> dict[str, str]:
    headers = {"From": _mailbox(message, items.SENDER_NAME, _SENDER_SMTP, items.SENDER_ADDRESS)}
    for header, (kind, summary) in _RECIPIENT_HEADERS.items():
        listed = (
            one for one in message.recipients if (one.number(_RECIPIENT_KIND) or 1) & 0xF == kind
        )
        mailboxes = (_mailbox(one, _NAME, _SMTP, _ADDRESS) for one in listed)
        headers[header] = ", ".join(filter(None, mailboxes)) or message.string(summary)
    headers["Date"] = message.string(items.SENT) or moment(message, items.SENT, items.RECEIVED)
    headers["Subject"] = message.string(items.SUBJECT)
    return headers | fields_of(message)


def _mailbox(item: Item, name_number: int, *address_numbers: int) -> str:
    name, address = item.string(name_number), item.string(*address_numbers)
    return f"{name} <{address}>" if name and "@" in address and name != address else name or address


def _body(message: Item, letter: Letter) -> Blocks:
    words = message.string(items.BODY).strip()
    if markup := (message.binary(_HTML_BODY) or b"").rstrip(b"\0") or message.string(_HTML_BODY):
        charset = code_pages.charset(message.number(items.INTERNET_CODE_PAGE))
        if shown := letter.from_html(markup, charset):
            return shown
    if words:
        return (Verbatim(words),)
    if not (packed := message.binary(_RTF_BODY)):
        return ()

    from ..word import rtf

    return rtf.blocks(decompressed(packed), letter.lost)
