import struct
from contextlib import suppress

import pytest
from make_documents import eml, reading_of, text_of

from filecontent.errors import DamagedFileError


def attribute(level, number, data):
    return struct.pack("<BHHI", level, number, 6, len(data)) + data + struct.pack("<H", sum(data))


def one_property(kind, number, data):
    return struct.pack("<IHHII", 1, kind, number, 1, len(data)) + data + bytes(-len(data) % 4)


def winmail(*attributes):
    return b"\x78\x9f\x3e\x22\1\0" + b"".join(attributes)


WINMAIL = winmail(
    attribute(1, 0x9007, struct.pack("<II", 1251, 0)),
    attribute(1, 0x8004, "Счёт\0".encode("cp1251")),
    attribute(1, 0x9003, one_property(0x102, 0x1013, b"<p>See this</p>")),
    attribute(2, 0x9002, bytes(14)),
    attribute(2, 0x8010, b"LONGNA~1.TXT\0"),
    attribute(2, 0x800F, b"inside"),
    attribute(2, 0x9005, one_property(0x1F, 0x3707, "long name.txt\0".encode("utf-16-le"))),
)


def test_subject_body_and_attachment():
    assert text_of(WINMAIL, "winmail.dat") == "Subject: Счёт\n\nSee this\n<file long name.txt>"
    assert reading_of(WINMAIL, "winmail.dat").parts[-1].payload.data == b"inside"


def test_attached_to_mail():
    attached = reading_of(eml("Hi", {"winmail.dat": WINMAIL})).parts[-1]
    assert attached.mime_type == "application/vnd.ms-tnef"


def test_an_enclosed_message():
    inner = one_property(0x0D, 0x3701, bytes(16) + WINMAIL)
    data = winmail(attribute(2, 0x9002, bytes(14)), attribute(2, 0x9005, inner))
    assert text_of(data, "winmail.dat").startswith("[Attached message]\nSubject: Счёт")


def test_zeros_anywhere_are_reported():
    assert not reading_of(WINMAIL + b"\r\n", "winmail.dat").lost
    for at in range(6, len(WINMAIL) - 20):
        for size in (20, len(WINMAIL) - at):
            zeroed = WINMAIL[:at] + bytes(size) + WINMAIL[at + size :]
            with suppress(DamagedFileError):
                reading = reading_of(zeroed, "winmail.dat")
                assert reading.lost or text_of(zeroed, "a.dat") == text_of(WINMAIL, "a.dat")


def test_one_that_is_cut_short_is_damaged():
    with pytest.raises(DamagedFileError):
        reading_of(WINMAIL[:-9], "winmail.dat")
