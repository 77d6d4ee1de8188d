import base64
import gzip
import zipfile

import pytest
from compressed_rtf import compress
from make_documents import (
    compound,
    dot,
    eml,
    message,
    msg,
    outlook_folder,
    reading_of,
    tarred,
    text_of,
    zipped,
)

from filecontent.blob import Blob
from filecontent.convert import read
from filecontent.errors import DamagedFileError, LockedFileError
from filecontent.payload import Payload


def files_in(data, name="file"):
    parts = reading_of(data, name).parts
    return {part.name: part.payload.data for part in parts if isinstance(part, Blob)}


@pytest.mark.parametrize("build", [eml, msg])
def test_mail_has_headers_a_body_and_attachments(build):
    attachments = {"보고서.csv": b"a,b\n" * 100_000, "dot.png": dot()}
    data = build("Grüße", attachments, subject="회의 안내")
    assert text_of(data).startswith("From: Ann")
    assert "Subject: 회의 안내\n\nGrüße\n" in text_of(data)
    assert files_in(data) == attachments


def test_the_html_body_is_preferred_and_shows_its_pictures():
    mail = message("plain")
    mail.add_alternative('<p>rich<img src="cid:d" alt="Dot"></p>', subtype="html")
    mail.get_payload()[1].add_related(dot(), "image", "png", cid="<d>")
    assert text_of(mail.as_bytes()).endswith("Subject: Greetings\n\nrich\n<picture 1: Dot>")


def test_a_forwarded_message_keeps_its_attachments():
    mail = message("outer")
    mail.add_attachment(message("inner", {"a.txt": b"x"}, subject="Old"))
    expected = "Subject: Old\n\ninner\n<file a.txt>\n[End of the attached message]"
    assert text_of(mail.as_bytes()).endswith(expected)


def test_a_message_attached_in_base64():
    head = b"From: a@example.com\nContent-Type: message/rfc822\nContent-Transfer-Encoding: base64"
    data = head + b"\n\n" + base64.encodebytes(eml("inner"))
    assert files_in(data, "a.eml") == {"message.eml": eml("inner")}


def test_headers_in_the_raw_bytes_of_the_body_charset():
    raw = (
        "From: a@example.com\nSubject: 안내\nContent-Type: text/plain; charset=ks_c_5601-1987\n\n똠"
    )
    assert text_of(raw.encode("cp949"), "a.eml").endswith("Subject: 안내\n\n똠")


def test_encrypted_mail_is_locked():
    with pytest.raises(LockedFileError):
        reading_of(b"From: a@example.com\nContent-Type: application/pkcs7-mime\n\nx", "a.eml")


def test_outlook_recipients_an_rtf_body_and_an_enclosed_message():
    inner = outlook_folder({0x37: "Old", 0x1013: b"<b>inner</b>", 0x3FDE: 65001}, header_size=24)
    root = outlook_folder({0x1009: compress(rb"{\rtf1 outer}"), 0x39: 132223104 * 10**9}, 32)
    root["__recip_version1.0_#0"] = outlook_folder({0xC15: 2, 0x3001: "Bo", 0x39FE: "b@x.org"})
    root["__attach_version1.0_#0"] = outlook_folder({}) | {"__substg1.0_3701000D": inner}
    assert text_of(compound(root)) == (
        "Cc: Bo <b@x.org>\nDate: 2020-01-01T00:00:00+00:00\n\nouter\n\n"
        "[Attached message]\nSubject: Old\n\ninner\n[End of the attached message]"
    )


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
    members = {"src/a.py": b"print()", "src/__init__.py": b"", ".env": b"A=1", "사진.png": dot()}
    litter = {"__MACOSX/._a.py": b"x", "src/.DS_Store": b"x"}
    assert files_in(pack(members | litter)) == members


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("회의 자료/보고서.txt", "cp949"), ("会議の資料.txt", "cp932"), ("Übung.txt", "utf-8")],
)
def test_member_names_in_the_code_page_of_the_packer(name, encoding):
    raw = name.encode(encoding)
    data = zipped({"Q" * len(raw): b"x"}).replace(b"Q" * len(raw), raw)
    assert list(files_in(data)) == [name]


def test_a_gzip_member_is_named_after_each_name_of_the_file():
    payload = Payload(gzip.compress(b"a,b\n"))
    members = [read(Blob.of(payload, name)).parts[0] for name in ("data.csv.gz", "x.log.gz")]
    found = [(member.name, member.mime_type) for member in members]
    assert found == [("data.csv", "text/csv"), ("x.log", "text/plain")]


def test_encrypted_members_are_locked():
    data = bytearray(zipped({"a.txt": b"x"}))
    data[data.index(b"PK\1\2") + 8] |= 1
    with pytest.raises(LockedFileError, match=r"a\.zip"):
        reading_of(bytes(data), "a.zip")


def test_a_damaged_member_does_not_spoil_the_others():
    broken, sound = reading_of(zipped({"a.docx": b"PK\3\4\0\0", "b.txt": b"fine"})).parts
    assert read(sound).parts == ("fine",)
    with pytest.raises(DamagedFileError, match=r"a\.docx"):
        read(broken)


def test_the_plain_body_is_kept_where_the_html_has_no_words():
    mail = message("Sale ends Friday")
    mail.add_alternative('<head><title>x</title></head><img src="https://example.com/a">', "html")
    assert "Sale ends Friday" in text_of(mail.as_bytes())


def test_a_web_page_saved_as_mail_under_a_word_name():
    page = (
        b'MIME-Version: 1.0\r\nContent-Type: multipart/related; boundary="b"\r\n\r\n--b\r\n'
        b"Content-Type: text/html; charset=utf-8\r\nContent-Transfer-Encoding: quoted-printable\r\n"
        b"\r\n<p>caf=C3=A9\r\n--b--\r\n"
    )
    assert text_of(page, "export.doc") == "café"
