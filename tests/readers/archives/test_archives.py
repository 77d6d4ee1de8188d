import gzip
import zipfile

import pytest
from make_documents import (
    dot,
    reading_of,
    tarred,
    zipped,
)

from filecontent.convert import reading_for
from filecontent.data.blob import Blob
from filecontent.data.payload import Payload
from filecontent.errors import DamagedFileError, LockedFileError


def files_in(data, name="file"):
    parts = reading_of(data, name).parts
    return {part.name: part.payload.data for part in parts if isinstance(part, Blob)}


@pytest.mark.parametrize(
    "pack",
    [
        zipped,
        lambda members: zipped(members, zipfile.ZIP_BZIP2),
        lambda members: zipped(members, zipfile.ZIP_LZMA),
        tarred,
        lambda members: gzip.compress(tarred(members)),
    ],
)
def test_every_member_but_the_litter(pack):
    members = {
        "src/a.py": b"print()",
        "src/__init__.py": b"",
        ".gitignore": b"*.o",
        "사진.png": dot(),
    }
    litter = {"__MACOSX/._a.py": b"x", "src/.DS_Store": b"x", "~$a.docx": b"x"}
    assert files_in(pack(members | litter)) == members


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("회의 자료/보고서.txt", "cp949"), ("会議の資料.txt", "cp932"), ("Übung.txt", "utf-8")],
)
def test_member_names_in_the_code_page_of_the_packer(name, encoding):
    raw = name.encode(encoding)
    data = zipped({"Q" * len(raw): b"x"}).replace(b"Q" * len(raw), raw)
    assert list(files_in(data)) == [name]
    assert bool(reading_of(data).lost) == (encoding != "utf-8")


def test_a_gzip_member_is_named_after_each_name_of_the_file():
    payload = Payload(gzip.compress(b"a,b\n"))
    members = [reading_for(Blob.of(payload, name)).parts[0] for name in ("data.csv.gz", "x.log.gz")]
    found = [(member.name, member.mime_type) for member in members]
    assert found == [("data.csv", "text/csv"), ("x.log", "text/plain")]


def test_encrypted_members_are_locked():
    data = bytearray(zipped({"a.txt": b"x"}))
    data[data.index(b"PK\1\2") + 8] |= 1
    with pytest.raises(LockedFileError, match=r"a\.zip"):
        reading_of(bytes(data), "a.zip")


def test_a_damaged_member_does_not_spoil_the_others():
    broken, sound = reading_of(zipped({"a.zip": b"PK\3\4\0\0", "b.txt": b"fine"})).parts
    assert reading_for(sound).parts == ("fine",)
    with pytest.raises(DamagedFileError, match=r"a\.zip"):
        reading_for(broken)


def test_the_only_member_of_a_tgz_that_is_no_tar_is_named_after_it():
    (member,) = reading_of(gzip.compress(b"words"), "notes.tgz").parts
    assert member.name == "notes.tar"
