import base64

import pytest
from make_documents import dot, eml, message, msg, reading_of, text_of

from filecontent.data.blob import Blob
from filecontent.errors import LockedFileError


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


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be"])
def test_mail_in_utf16(encoding):
    mail = "From: a@example.com\nSubject: Grüße\nContent-Type: text/plain; charset=cp1252\n\nCafé"
    assert text_of(mail.encode(encoding), "a.eml").endswith("Subject: Grüße\n\nCafé")


def test_a_guessed_encoding_is_reported():
    mail = "From: a@example.com\n\nПривет, это письмо без указанной кодировки.".encode("cp1251")
    reading = reading_of(mail, "a.eml")
    assert "Привет" in reading.parts[0] and "cp1251" in reading.lost[0]


def test_a_delivery_report_keeps_its_fields():
    mail = b"From: a@example.com\nContent-Type: message/delivery-status\n\nStatus: 5.1.1\n"
    assert "[Attached message]\nStatus: 5.1.1\n" in text_of(mail, "a.eml")


@pytest.mark.parametrize("cut", range(60, 64))
def test_mail_that_is_cut_short_is_read_and_reported(cut):
    data = eml("Hello", {"a.txt": b"word " * 100})[:-cut]
    assert "Hello" in text_of(data, "a.eml")
    assert files_in(data, "a.eml")["a.txt"].startswith(b"word word")
    assert "cut short" in reading_of(data, "a.eml").lost[0]


def test_a_body_whose_boundary_never_comes():
    data = b"From: a@example.com\nContent-Type: multipart/mixed; boundary=x\n\nHello"
    assert text_of(data, "a.eml").endswith("\n\nHello")


def test_headers_with_a_space_before_the_colon_or_a_bad_fold():
    data = b"From : Ann\nTo: Bo,\nCy\nSubject  : Hi\n\nNote : kept"
    assert text_of(data, "a.eml") == "From: Ann\nTo: Bo, Cy\nSubject: Hi\n\nNote : kept"


def test_an_encrypted_attachment_does_not_lock_the_mail():
    mail = message("outer")
    mail.add_attachment(b"x", "application", "pkcs7-mime", filename="a.p7m")
    assert files_in(mail.as_bytes()) == {"a.p7m": b"x"}


def test_a_body_that_is_only_a_picture_needs_no_vision():
    mail = message("")
    mail.set_content('<img src="cid:d">', subtype="html")
    mail.add_related(dot(), "image", "png", cid="<d>")
    mail.add_attachment(b"x", "text", "plain", filename="a.txt")
    assert [figure.is_page for figure in reading_of(mail.as_bytes()).figures] == [False]
    assert files_in(mail.as_bytes()) == {"a.txt": b"x"}
