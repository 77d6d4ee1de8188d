import struct
from contextlib import suppress

import pytest
from make_documents import (
    dot,
    reading_of,
    record,
    text_of,
    xls,
)

from filecontent.errors import DamagedFileError, LockedFileError

DATE_FORMATS = record(0xE0, bytes(20)) + record(0xE0, struct.pack("<HH16x", 0, 22))


def test_excel_97_with_a_hidden_row_a_comment_and_a_picture():
    picture = b"\0\x6e\x1e\xf0" + struct.pack("<I17x", 17 + len(dot())) + dot()
    records = [
        record(0x208, struct.pack("<H10xI", 1, 0x20)),
        record(0x5D, struct.pack("<4xHH", 25, 1)),
        record(0x1B6, struct.pack("<10xH6x", 5))
        + record(0x3C, b"\0Check")
        + record(0x3C, bytes(16)),
        record(0x1C, struct.pack("<5H", 0, 1, 0, 1, 2) + b"\0Bo"),
    ]
    data = xls([[1, 1 / 3], [2]], b"".join(records), record(0xEB, picture))
    assert text_of(data) == (
        "## Sheet: Sheet\n1,0.3333333333333333\n[hidden row] 2\n"
        "[Comment on B1 by Bo: Check]\n<picture 1>"
    )
    assert reading_of(data).parts[-1].picture.data == dot()


def test_excel_97_with_a_stray_cell():
    data = xls([[1]], record(0x203, struct.pack("<HHHd", 65535, 255, 0, 2)))
    assert text_of(data) == "## Sheet: Sheet\n1\n[row 65536]\n[IV65536] 2"


def test_a_wrong_length_loses_nothing_in_silence():
    data = xls([[n, 10] for n in range(12)])
    whole, at = text_of(data), data.index(struct.pack("<4H", 0x203, 14, 2, 0)) + 2
    assert not reading_of(data).lost
    for size in range(400):
        changed = data[:at] + struct.pack("<H", size) + data[at + 2 :]
        with suppress(DamagedFileError):
            assert reading_of(changed).lost or text_of(changed) == whole, size


def test_excel_97_with_a_password():
    with pytest.raises(LockedFileError):
        reading_of(xls([[1]], workbook_records=record(0x2F, bytes(6))))


def test_excel_97_with_links_and_a_footer():
    def counted(text, unit=2):
        data = f"{text}\0".encode("utf-16-le")
        return struct.pack("<I", len(data) // unit) + data

    def link(flags, content):
        return record(0x1B8, struct.pack("<28xI", flags) + content)

    url = b"\xe0\xc9\xea\x79" + bytes(12) + counted("https://example.com/", 1)
    file = b"\3\3" + bytes(14) + struct.pack("<HI", 1, 6) + b"a.pdf\0" + bytes(28)
    records = [
        record(0x14),
        record(0x15, b"\7\0\0&CDraft"),
        link(0x1D, counted("Site") + url + counted("top")),
        link(0x01, file),
        link(0x08, counted("Sheet!B2")),
        link(0x01, bytes(16)),
    ]
    reading = reading_of(xls([[1]], b"".join(records)))
    assert reading.parts == (
        "## Sheet: Sheet\n1\n[Link on A1: https://example.com/#top]\n[Link on A1: ../a.pdf]\n"
        "Header or footer: Draft",
    )
    assert reading.lost == ("the targets of some links",)


def formula(column, tokens, result=b"\3\0\0\0\0\0\xff\xff"):
    return record(0x06, struct.pack("<3H8s6xH", 5, column, 0, result, len(tokens)) + tokens)


def test_xls_formulas_that_were_never_calculated():
    total = b"\x25" + struct.pack("<4H", 0, 0, 0xC000, 1) + b"\x19\x10\0\0\x1e\2\0\x05"
    reading = reading_of(xls([[1, 2]], formula(1, total) + formula(2, b"\x41\xff\x7f")))
    assert reading.parts[0].endswith(",=SUM(A1:$B$1)*2,=(a formula that was never calculated)")
    assert reading.lost == ("some formulas that were never calculated",)


def test_an_empty_result_among_others_stays_empty():
    formulas = formula(0, b"\x17\0\0") + formula(1, b"\x1e\2\0", struct.pack("<d", 2))
    assert text_of(xls([], formulas)).endswith("\n,2")


def test_xls_dates_before_1900():
    cells = (
        record(0x203, struct.pack("<3Hd", 3, 1, 1, -5000.25))
        + record(0xBD, struct.pack("<3HiHiH", 3, 2, 1, -5000 << 2 | 2, 0, -3 << 2 | 2, 3))
        + record(0x27E, struct.pack("<3Hi", 3, 4, 1, -25 << 2 | 3))
        + record(0x203, struct.pack("<3Hd", 3, 5, 1, 0.5))
    )
    expected = "\n,1886-04-21T18:00:00,1886-04-22,-3,-6:00:00,12:00:00"
    assert text_of(xls([], cells, DATE_FORMATS)).endswith(expected)


def test_a_shared_string_that_changes_its_width_between_records():
    first = struct.pack("<8xHBH", 4, 0x08, 1) + b"ab"
    rest = b"\1" + "γδ".encode("utf-16-le") + bytes(4) + b"\1\0\0z"
    cells = b"".join(record(0xFD, struct.pack("<3HI", 0, at, 0, at)) for at in (0, 1))
    assert text_of(xls([], cells, record(0xFC, first) + record(0x3C, rest))).endswith("\nabγδ,z")


def test_results_that_are_not_numbers():
    text = formula(0, b"", bytes(6) + b"\xff\xff") + record(0x207, b"\3\0\0a,b")
    others = formula(1, b"", b"\1\0\1\0\0\0\xff\xff") + formula(2, b"", b"\2\0\7\0\0\0\xff\xff")
    assert text_of(xls([], text + others)).endswith('\n"a,b",TRUE,#DIV/0!')


def test_a_zero_that_a_library_left_for_excel_to_calculate():
    zero = formula(0, b"\x1e\2\0", bytes(8))
    left = zero[:18] + b"\2" + zero[19:]
    assert text_of(xls([], left)).endswith("\n=2")
    assert text_of(xls([], zero)).endswith("\n0")
    assert text_of(xls([], left + formula(1, b"\x1e\2\0", struct.pack("<d", 2)))).endswith("\n0,2")


def test_conditional_formatting_is_reported():
    [lost] = reading_of(xls([[1]], record(0x1B0, bytes(22)))).lost
    assert "conditional formatting" in lost
