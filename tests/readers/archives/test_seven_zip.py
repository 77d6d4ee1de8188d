import bz2
import lzma
from io import BytesIO

import pytest
from py7zr import SevenZipFile

from filecontent import FileContent, to_text
from filecontent.errors import DamagedFileError, LockedFileError


def packed(content, password=None):
    with SevenZipFile(whole := BytesIO(), "w", password=password) as archive:
        archive.writestr(content, "notes.txt")
    return whole.getvalue()


PACKERS = {"7z": packed, "bz2": bz2.compress, "xz": lzma.compress}


@pytest.mark.parametrize("kind", PACKERS)
def test_the_member_is_read_and_a_cut_is_damage(kind):
    data, name = PACKERS[kind](b"Harbour"), f"notes.txt.{kind}"
    text = to_text(FileContent.from_bytes(data, filename=name))
    assert text == '<file name="notes.txt">\nHarbour\n</file>'
    with pytest.raises(DamagedFileError):
        to_text(FileContent.from_bytes(data[:-12], filename=name))


def test_a_password_is_reported():
    with pytest.raises(LockedFileError):
        to_text(FileContent.from_bytes(packed(b"Harbour", "sesame")))
