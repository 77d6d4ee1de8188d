"""Outlook messages (MSG): folders of numbered properties in an OLE file."""

from __future__ import annotations

import struct
from datetime import UTC, datetime, timedelta

from ...blob import Blob
from ...document.model import Blocks, Document, Note, Verbatim
from ...errors import DamagedFileError
from ..budget import Budget
from ..damage import damage
from ..office import ole
from .letter import Attachment, Letter, decode, encrypted

_CLASS, _SUBJECT, _SENT, _RECEIVED = 0x001A, 0x0037, 0x0039, 0x0E06
_BODY, _RTF_BODY, _HTML_BODY = 0x1000, 0x1009, 0x1013
_MESSAGE_CODE_PAGE, _INTERNET_CODE_PAGE = 0x3FFD, 0x3FDE
_SENDER_NAME, _SENDER_ADDRESS, _SENDER_SMTP = 0x0C1A, 0x0C1F, 0x5D01
_RECIPIENT_KIND, _NAME, _ADDRESS, _SMTP = 0x0C15, 0x3001, 0x3003, 0x39FE
_DATA, _SHORT_NAME, _LONG_NAME, _MIME_TYPE, _CONTENT_ID = 0x3701, 0x3704, 0x3707, 0x370E, 0x3712
_RECIPIENT_HEADERS = {"To": (1, 0x0E04), "Cc": (2, 0x0E03), "Bcc": (3, 0x0E02)}
_MEETING_TIMES = {"Start": 0x0060, "End": 0x0061}
_CODE_PAGE_NAMES = {20127: "ascii", 20866: "koi8-r", 28591: "latin-1", 28592: "iso8859-2"}
_CODE_PAGE_NAMES |= {50220: "iso2022-jp", 51932: "euc-jp", 51949: "euc-kr", 54936: "gb18030"}
_PROPERTIES = "__properties_version1.0"
_ENCLOSED = "__substg1.0_3701000D"


class _Folder:
    """A message, a recipient or an attachment."""

    def __init__(self, streams: ole.Streams, header_size: int, lost: list[str]) -> None:
        self.lost = lost
        self._streams = streams
        table = streams.get((_PROPERTIES,), b"")[header_size:]
        entries = struct.iter_unpack("<HH4xQ", table[: len(table) // 16 * 16])
        self.numbers: dict[int, int] = {number: value for _, number, value in entries}
        self.charset = self.code_page(_MESSAGE_CODE_PAGE) or self.code_page(_INTERNET_CODE_PAGE)

    def binary(self, number: int, kind: int = 0x0102) -> bytes | None:
        return self._streams.get((f"__substg1.0_{number:04X}{kind:04X}",))

    def string(self, *numbers: int) -> str:
        """The first of these properties that has a value."""
        for number in numbers:
            if wide := self.binary(number, 0x001F):
                return wide.decode("utf-16-le").rstrip("\0").replace("\r\n", "\n")
            if narrow := self.binary(number, 0x001E):
                return decode(narrow.rstrip(b"\0"), self.charset, self.lost)
        return ""

    def time(self, number: int) -> str:
        ticks = self.numbers.get(number, 0)
        moment = datetime(1601, 1, 1, tzinfo=UTC) + timedelta(seconds=ticks // 10**7)
        return moment.isoformat() if ticks else ""

    def code_page(self, number: int) -> str | None:
        page = self.numbers.get(number, 0) & 0xFFFF
        return _CODE_PAGE_NAMES.get(page, f"cp{page}") if page else None

    def folders(self, prefix: str, header_size: int = 8) -> list[_Folder]:
        grouped: dict[str, ole.Streams] = {}
        for path, data in self._streams.items():
            if len(path) > 1 and path[0].startswith(prefix):
                grouped.setdefault(path[0], {})[path[1:]] = data
        folders = [_Folder(grouped[name], header_size, self.lost) for name in sorted(grouped)]
        for folder in folders:
            folder.charset = folder.charset or self.charset
        return folders


@damage(*ole.DAMAGE, of="an Outlook message")
def read(blob: Blob, budget: Budget) -> Document:
    streams = ole.all_streams(ole.open_ole(blob.payload.data), budget)
    if (_PROPERTIES,) not in streams:
        raise DamagedFileError("it is damaged or not really an Outlook message")
    message = _Folder(streams, header_size=32, lost=[])
    return Document.of(_message(message, budget), message.lost)


def _message(message: _Folder, budget: Budget) -> Blocks:
    if message.string(_CLASS).lower() == "ipm.note.smime" and not message.string(_BODY):
        raise encrypted()
    letter = Letter(message.lost)
    enclosed = []
    for item in message.folders("__attach"):
        budget.spend(members=1)
        name = item.string(_LONG_NAME, _SHORT_NAME, _NAME) or "attachment"
        inner = item.folders(_ENCLOSED, header_size=24)
        if (data := item.binary(_DATA)) is not None:
            # A signed message is one attachment, which holds the message in MIME.
            kind = item.string(_MIME_TYPE).replace("multipart/signed", "message/rfc822")
            address = f"cid:{item.string(_CONTENT_ID)}"
            letter.attachments.append(Attachment(data, name, kind or None, (address,)))
        elif inner and inner[0].numbers:
            with budget:
                enclosed.append(Note("attached message", _message(inner[0], budget)))
        else:
            letter.lost.append(
                f"the attachment {name}, which is a link or an object of another program"
            )
    return letter.blocks(_headers(message), *_body(message, letter), *enclosed)


def _headers(message: _Folder) -> dict[str, str]:
    headers = {"From": _mailbox(message, _SENDER_NAME, _SENDER_SMTP, _SENDER_ADDRESS)}
    recipients = message.folders("__recip")
    for header, (kind, summary) in _RECIPIENT_HEADERS.items():
        listed = (one for one in recipients if one.numbers.get(_RECIPIENT_KIND, 1) & 0xF == kind)
        mailboxes = (_mailbox(one, _NAME, _SMTP, _ADDRESS) for one in listed)
        headers[header] = ", ".join(filter(None, mailboxes)) or message.string(summary)
    headers["Date"] = message.time(_SENT) or message.time(_RECEIVED)
    headers["Subject"] = message.string(_SUBJECT)
    if not message.string(_CLASS).lower().startswith("ipm.note"):
        headers |= {header: message.time(number) for header, number in _MEETING_TIMES.items()}
    return headers


def _mailbox(folder: _Folder, name_number: int, *address_numbers: int) -> str:
    name, address = folder.string(name_number), folder.string(*address_numbers)
    return f"{name} <{address}>" if name and "@" in address and name != address else name or address


def _body(message: _Folder, letter: Letter) -> Blocks:
    if markup := (message.binary(_HTML_BODY) or b"").rstrip(b"\0") or message.string(_HTML_BODY):
        return letter.from_html(markup, message.code_page(_INTERNET_CODE_PAGE))
    if words := message.string(_BODY).strip():
        return (Verbatim(words),)
    if not (packed := message.binary(_RTF_BODY)):
        return ()

    from compressed_rtf import decompress

    from ..documents import rtf

    with damage(Exception, of="an Outlook message"):  # compressed_rtf raises nothing narrower
        unpacked = decompress(packed)
    return rtf.blocks(unpacked, letter.lost)
