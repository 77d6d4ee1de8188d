import struct

import pytest
from compressed_rtf import compress
from make_documents import compound, outlook_folder, reading_of, text_of

from filecontent.errors import DamagedFileError


def test_outlook_recipients_an_rtf_body_and_an_enclosed_message():
    inner = outlook_folder({0x37: "Old", 0x1013: b"<b>inner</b>", 0x3FDE: 65001}, header_size=24)
    root = outlook_folder({0x1009: compress(rb"{\rtf1 outer}"), 0x39: 132223104 * 10**9}, 32)
    root["__recip_version1.0_#0"] = outlook_folder({0xC15: 2, 0x3001: "Bo", 0x39FE: "b@x.org"})
    root["__attach_version1.0_#0"] = outlook_folder({}) | {"__substg1.0_3701000D": inner}
    assert text_of(compound(root)) == (
        "Cc: Bo <b@x.org>\nDate: 2020-01-01T00:00:00+00:00\n\nouter\n\n"
        "[Attached message]\nSubject: Old\n\ninner\n[End of the attached message]"
    )


def test_an_rtf_body_that_fails_its_checksum_is_damaged():
    packed = compress(rb"{\rtf1 outer}")[:-1] + b"\xff"
    with pytest.raises(DamagedFileError):
        reading_of(compound(outlook_folder({0x1009: packed}, 32)), "a.msg")


NEW_YEAR = 132223104 * 10**9
HOUR = 36 * 10**9


def item(kind, group, named, others=None):
    properties = {0x8000 + at: value for at, value in enumerate(named.values())}
    root = outlook_folder({0x1A: kind, **properties, **(others or {})}, 32)
    entries = (struct.pack("<IHH", number, 3 << 1, at) for at, number in enumerate(named))
    root["__nameid_version1.0"] = {
        "__substg1.0_00020102": struct.pack("<I12x", group),
        "__substg1.0_00030102": b"".join(entries),
    }
    return compound(root)


def test_an_appointment():
    named = {0x820D: NEW_YEAR, 0x820E: NEW_YEAR + HOUR, 0x8208: "Room 4", 0x8232: "weekly"}
    assert text_of(item("IPM.Appointment", 0x62002, named)) == (
        "Start: 2020-01-01T00:00:00+00:00\nEnd: 2020-01-01T01:00:00+00:00\n"
        "Repeats: weekly\nLocation: Room 4"
    )


def test_a_whole_day_east_of_greenwich_keeps_its_date():
    named = {0x820D: NEW_YEAR - HOUR, 0x820E: NEW_YEAR + 23 * HOUR, 0x8215: 1}
    text = text_of(item("IPM.Appointment", 0x62002, named))
    assert text == "First day: 2020-01-01\nLast day: 2020-01-01"


def test_a_contact():
    named = {0x8083: "bo@example.com", 0x801A: "1 High St\r\nLeeds"}
    assert text_of(item("IPM.Contact", 0x62004, named, {0x3A1C: "0123"})) == (
        "Email: bo@example.com\nMobile phone: 0123\nHome address: 1 High St, Leeds"
    )


def test_a_task():
    text = text_of(item("IPM.Task", 0x62003, {0x8105: NEW_YEAR, 0x8101: 1}))
    assert text == "Due: 2020-01-01\nStatus: in progress"


@pytest.mark.parametrize(
    ("numbers", "words", "encoding"),
    [
        ({0x3FDE: 65001, 0x3FF1: 1031}, "öäü", "cp1252"),
        ({0x3FDE: 1251, 0x3FF1: 1031}, "öäü", "cp1252"),
        ({0x3FDE: 20866}, "Привет", "cp1251"),
        ({0x3FFD: 1253, 0x3FF1: 1033}, "Γειά", "cp1253"),
    ],
)
def test_narrow_strings_are_in_the_code_page_of_windows(numbers, words, encoding):
    root = outlook_folder(numbers, 32) | {"__substg1.0_0037001E": words.encode(encoding)}
    assert text_of(compound(root)) == f"Subject: {words}"
