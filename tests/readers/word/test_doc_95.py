import struct

import pytest

from filecontent.readers.word import doc_95

CZECH = "Smlouva byla podepsána před říčním mostem, příští týden začne stavba.\r"
FRENCH = "Le contrat a été signé près du pont, où la crème coûte très cher.\r"
WESTERN_FONT = (0, b"Times New Roman")
GUESS = ["certainty about its encoding: cp1250 is a guess"]


def read(text, encoding, language=0x409, fonts=(), stated=None):
    table = b"\0\0" + b"".join(
        bytes([len(name) + 6, 0, 0, 0, charset, 0]) + name + b"\0"
        for charset, name in (WESTERN_FONT, *fonts)
    )
    stored = text.encode(encoding)
    main = bytearray(0x100) + table + stored
    struct.pack_into("<H", main, 6, language)
    struct.pack_into("<II", main, 0x18, 0x100 + len(table), len(main))
    struct.pack_into("<II", main, 0xD0, 0x100, len(table))
    page = doc_95.code_page(bytes(main), stated, lost := [])
    return stored.decode(f"cp{page or 1252}"), list(map(str, lost))


@pytest.mark.parametrize(
    ("evidence", "lost"),
    [
        ({"language": 0x405}, []),
        ({"stated": 1250}, []),
        ({"language": 0x405, "fonts": [(204, b"Arial")]}, []),
        ({"fonts": [(238, b"Arial")], "stated": 1252}, GUESS),
        ({"fonts": [(0, b"Arial CE")], "stated": 1252}, GUESS),
        ({}, GUESS),
    ],
    ids=str,
)
def test_czech_is_read_right_and_a_guess_is_reported(evidence, lost):
    text = CZECH + "Říčí\x07"
    assert read(text, "cp1250", **evidence) == (text, lost)


@pytest.mark.parametrize("stated", [None, 1252])
def test_western_text_is_left_alone(stated):
    assert read(FRENCH, "cp1252", stated=stated) == (FRENCH, [])


def test_a_font_that_is_only_listed_does_not_change_the_text():
    text, lost = read(FRENCH, "cp1252", fonts=[(238, b"Arial CE")])
    assert (text, lost) == (FRENCH, ["certainty about its encoding: cp1252 is a guess"])
