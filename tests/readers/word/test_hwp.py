import struct
import sys

import pytest
from make_documents import (
    compound,
    reading_of,
    text_of,
    zipped,
)

from filecontent.data.blob import Blob
from filecontent.data.payload import Payload
from filecontent.errors import DamagedFileError, LockedFileError, MissingExtraError
from filecontent.readers.budget import Budget
from filecontent.readers.word.hwp import read


def hwp(flags, body=b""):
    header = b"HWP Document File".ljust(35, b"\0") + b"\5" + bytes([flags]).ljust(220, b"\0")
    return compound({"FileHeader": header, "DocInfo": b"", "BodyText": {"Section0": body}})


def test_hwp_keeps_its_footnotes_and_marks_hidden_comments():
    def record(tag, level, data):
        return struct.pack("<I", tag | level << 10 | len(data) << 20) + data

    def paragraph(level, text):
        return record(66, level, bytes(24)) + record(67, level + 1, text.encode("utf-16-le"))

    note = record(71, 1, b"  nf") + record(72, 2, bytes(8)) + paragraph(2, "각주 내용\r")
    text = text_of(hwp(0, paragraph(0, "본문\r") + note + paragraph(0, "끝\r")))
    assert [text.count(words) for words in ("본문", "각주 내용", "끝")] == [1, 1, 1]
    hidden = note.replace(b"  nf", b"tmct")
    assert text_of(hwp(0, paragraph(0, "본문\r") + hidden)) == "본문\n\n[hidden: 각주 내용]"


def test_hwp_without_its_extra_gives_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "unhwp", None)
    with pytest.raises(MissingExtraError, match=r"pip install.*unhwp"):
        read(Blob.of(Payload(hwp(0))), Budget())


@pytest.mark.parametrize(("flags", "error"), [(2, LockedFileError), (1, DamagedFileError)])
def test_hwp_that_cannot_be_read(flags, error):
    with pytest.raises(error, match=r"a\.hwp"):
        reading_of(hwp(flags, b"not deflated"), "a.hwp")


def paragraph(content):
    return f"<hp:p><hp:run>{content}</hp:run></hp:p>"


def hwpx(body):
    section = f'<hs:sec xmlns:hs="s" xmlns:hp="p">{body}</hs:sec>'
    parts = {"Contents/content.hpf": "<package/>", "Contents/section0.xml": section}
    return zipped({"mimetype": "application/hwp+zip", **parts})


@pytest.mark.parametrize("kind", ["header", "footNote"])
def test_hwpx_keeps_the_words_in_and_around_a_control(kind):
    inner = f"<hp:{kind}><hp:subList>{paragraph('<hp:t>inside</hp:t>')}</hp:subList></hp:{kind}>"
    text = text_of(
        hwpx(paragraph(f"<hp:t>before</hp:t><hp:ctrl>{inner}</hp:ctrl><hp:t>after</hp:t>"))
    )
    assert all(word in text for word in ("before", "inside", "after"))


def test_hwpx_tables():
    cells = (
        f"<hp:tc><hp:subList>{paragraph(f'<hp:t>{x}</hp:t>')}</hp:subList></hp:tc>" for x in "AB"
    )
    table = f"<hp:tbl><hp:tr>{''.join(cells)}</hp:tr></hp:tbl>"
    assert text_of(hwpx(paragraph(table))) == "| A | B |\n|---|---|"


def test_hwpx_marks_a_hidden_comment():
    inner = f"<hp:subList>{paragraph('<hp:t>inside</hp:t>')}</hp:subList>"
    comment = f"<hp:ctrl><hp:hiddenComment>{inner}</hp:hiddenComment></hp:ctrl>"
    assert text_of(hwpx(paragraph(f"<hp:t>before</hp:t>{comment}"))) == "before\n\n[hidden: inside]"
