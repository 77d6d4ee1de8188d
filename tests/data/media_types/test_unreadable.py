from io import BytesIO
from zipfile import ZipFile

import pytest

from filecontent import FileContent, to_text
from filecontent.data.media_types import detect, names
from filecontent.data.payload import Payload
from filecontent.errors import UnsupportedFileError
from filecontent.readers.office.compound import compound_file

POWERPOINT_95 = {("PowerPoint Document",): b"x", ("PersistentStorage Directory",): b"x"}


def zipped(*members):
    with ZipFile(whole := BytesIO(), "w") as archive:
        for name in members:
            archive.writestr(name, "<inner/>")
    return whole.getvalue()


@pytest.mark.parametrize(
    ("data", "name", "words"),
    [
        (zipped("Index/Document.iwa"), "talk.key", "Keynote presentation.*PPTX"),
        (zipped("index.xml", "buildVersionHistory.plist"), "file", "Pages, Numbers or Keynote"),
        (zipped("content.xml", "META-INF/manifest.xml"), "old.zip", "StarOffice.*ODT"),
        (compound_file({("Quill", "CONTENTS"): b"x"}), "file", "Publisher.*PDF"),
        (compound_file({("VisioDocument",): b"x"}), "file.doc", "Visio.*VSDX"),
        (b"\xdb\xa5-\0\0\0\x09\4" + bytes(400), "old.doc", "Word 2.*DOCX"),
        (b"\xfe7\0#" + bytes(400), "old.doc", "Word 5 for the Mac"),
        (compound_file({("PP40",): b"x"}), "old.ppt", "PowerPoint 4 or 95.*PPTX"),
        (compound_file(POWERPOINT_95), "old.ppt", "PowerPoint 4 or 95.*PPTX"),
        (b"HWP Document File V3.00 \x1a\1\2\3\4\5" + bytes(400), "old.hwp", "HWP 3.*HWPX"),
        (b"AT&TFORM\0\0", "file", "DjVu.*PDF"),
        (b"\3\x10\5\x18\3\0\0\0", "table.dbf", "dBASE.*CSV"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_refusal_says_what_it_is_and_what_to_export(data, name, words):
    with pytest.raises(UnsupportedFileError, match=words):
        to_text(FileContent.from_bytes(data, filename=name))


@pytest.mark.parametrize("name", ["id.pub", "server.key"])
def test_text_stays_text_under_the_extension_of_such_a_format(name):
    assert detect(Payload(b"ssh-ed25519 AAAA"), name) == names.TEXT


def test_a_presentation_saved_for_both_95_and_97_is_not_refused():
    both = POWERPOINT_95 | {("PP97_DUALSTORAGE", "PowerPoint Document"): b"x"}
    assert detect(Payload(compound_file(both))) == names.PPT
