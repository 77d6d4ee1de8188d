import struct

import pytest
from make_documents import doc, dot, reading_of, text_of

CELL, ROW_END = b"\x16\x24\1", b"\x16\x24\1\x17\x24\1"
INNER = CELL + b"\x49\x66\2\0\0\0"


@pytest.mark.parametrize(
    ("run", "expected"),
    [
        (("m", b"\x4f\x4a\1\0"), "μ"),
        (("m", b"\x4f\x4a\0\0"), "m"),
        (("(", b"\x09\x6a\1\0\xb3\xf0"), "≥"),
        (("100", b"\0\x08\x81"), "[deleted: 100]"),
        (("key", b"\x3c\x08\1"), "[hidden: key]"),
        (("2", b"\x48\x2a\1"), "²"),
        ("\x13 IF \x13 PAGE \x141\x15 \x14one\x15", "one"),
    ],
)
def test_what_a_run_may_hold(run, expected):
    assert text_of(doc((b"", "😀 5 ", run, "g\r"))) == f"😀 5 {expected}g"


def test_pictures_follow_the_text():
    picture = struct.pack("<HHI17x", 0x6E00, 0xF01E, 17 + len(dot())) + dot()
    run = "\x01", b"\x55\x08\1\x03\x6a\0\0\0\0"
    frame = struct.pack("<IHH60x", 68 + len(picture), 68, 0x64)
    text, found = reading_of(doc((b"", "a", run, "b\r"), data=frame + picture)).parts
    assert (text, found.picture.data) == ("ab", dot())


def test_streams_named_in_capitals():
    name = "WordDocument".encode("utf-16-le")
    assert text_of(doc((b"", "words\r")).replace(name, name.upper())) == "words"


def test_a_link():
    data = doc((b"", '\x13 HYPERLINK "https://example.com" \x14here\x15\r'))
    assert text_of(data) == "[here](https://example.com)"


def test_a_check_box():
    form = bytes(68) + b"\xff" * 4 + struct.pack("<H10x", 1 << 2 | 1)
    field = "\x13 FORMCHECKBOX ", ("\x01", b"\x06\x08\1"), "\x15 Agreed\r"
    assert text_of(doc((b"", *field), data=form)) == "☒ Agreed"


def test_lists_keep_their_numbers_across_other_text():
    def level(start, form, pattern):
        return struct.pack("<iB23xH", start, form, len(pattern)) + pattern.encode("utf-16-le")

    def item(depth, text):
        return b"\x0b\x46\1\0\x0a\x26" + bytes([depth]), f"{text}\r"

    levels = level(4, 0, "\0.") + level(1, 4, "\0(\1)") + level(1, 23, "o") * 7
    lists = {73: (struct.pack("<HI24x", 1, 7), levels), 74: struct.pack("<II16x", 1, 7)}
    items = item(0, "A"), item(1, "B"), item(2, "C"), (b"", "D\r"), item(0, "E")
    assert text_of(doc(*items, structures=lists)) == "4. A\n  4(a) B\n    - C\n\nD\n\n5. E"


def test_a_footnote_is_marked_where_it_belongs():
    notes = {2: struct.pack("<IIH", 1, 9, 1), 3: struct.pack("<3I", 0, 6, 7)}
    data = doc((b"", "a\2b\r"), (b"", "\2note\r"), structures=notes, stories=[6])
    assert text_of(data) == "a[^1]b\n\n[^1]: note"


def test_a_table_in_a_table():
    inner = [(INNER + b"\x4b\x24\1", f"{text}\r") for text in "xy"]
    data = doc((CELL, "A\7"), *inner, (INNER + b"\x4c\x24\1", "\r"), (CELL, "\7"), (ROW_END, "\7"))
    assert text_of(data) == (
        "| A | [cell 1, below] |\n|---|---|\n\n[Cell 1]\n| x | y |\n|---|---|\n[End of cell 1]"
    )


def test_merged_cells_keep_their_columns():
    def row(texts, *edges):
        coded = struct.pack(f"<HHB{len(edges)}h", 0xD608, 2 * len(edges) + 2, len(texts), *edges)
        return *((CELL, f"{text}\7") for text in texts), (ROW_END + coded, "\7")

    data = doc(*row("AB", -9, 200, 300), *row("xyz", -9, 100, 200, 300))
    assert text_of(data) == "| A | | B |\n|---|---|---|\n| x | y | z |"


def test_an_unreadable_table_of_styles_costs_no_words():
    reading = reading_of(doc((b"", "All the words\r"), structures={1: b"\1"}))
    assert "All the words" in reading.parts[0] and "list numbers" in reading.lost[0]
