from struct import pack

import pytest

from filecontent.data.blob import Blob
from filecontent.data.payload import Payload
from filecontent.document.model import Field, plain
from filecontent.errors import DamagedFileError, UnsupportedFileError
from filecontent.readers.budget import Budget
from filecontent.readers.drawings.metafiles import picture_text, read


def emf(*runs):
    data = pack("<II32x4s44x", 1, 88, b" EMF")
    for x, y, text in runs:
        size = len(text)
        data += pack("<II28xiiIII16xI", 84, 76 + 6 * size, x, y, size, 76, 0, 76 + 2 * size)
        data += text.encode("utf-16-le") + pack("<i", 10) * size
    return data + pack("<II12x", 14, 20)


def test_runs_that_touch_are_one_word():
    data = emf((0, 5, "Go"), (20, 5, "al"), (90, 5, "42"), (0, 25, "Next"))
    document = read(Blob.of(Payload(data)), Budget())
    assert document.sections[0].blocks == plain("Goal 42\nNext")
    assert document.lost


def test_wmf_text_is_in_the_code_page_of_its_font():
    font = pack("<IH13xB4x6s", 15, 0x02FB, 204, b"Arial") + pack("<IHH", 4, 0x012D, 0)
    data = b"\1\0\t\0" + bytes(14) + font + pack("<IHH2shh", 7, 0x0521, 2, b"\xc4\xe0", 1, 1)
    assert picture_text(data + pack("<IH", 3, 0)) == (Field("Text in the picture", plain("Да")),)
    for end in (b"", bytes(60), pack("<IH", 30, 0x0521)):
        assert "damaged" in picture_text(data + end)[0].label
        assert read(Blob.of(Payload(data + end)), Budget()).lost[-1].kind == "damage"


def test_an_emf_that_is_cut_anywhere_says_so():
    data = emf((0, 5, "One"), (0, 25, "Two"))
    assert len(read(Blob.of(Payload(data)), Budget()).lost) == 1
    for end in range(44, len(data) - 12):
        cut = Blob.of(Payload(data[:end]))
        if end < len(emf((0, 5, "One"))) - 20:
            with pytest.raises(DamagedFileError):
                read(cut, Budget())
        else:
            assert read(cut, Budget()).lost[-1].kind == "damage"


def test_a_drawing_without_text_is_refused():
    with pytest.raises(UnsupportedFileError, match="PNG"):
        read(Blob.of(Payload(emf())), Budget())
