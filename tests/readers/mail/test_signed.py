import base64

import pytest
from asn1crypto import cms
from make_documents import compound, outlook_folder, reading_of, text_of

from filecontent.errors import DamagedFileError, LockedFileError, UnsupportedFileError

ENTITY = b"Content-Type: text/plain\r\n\r\nPay 40"
HEAD = b"From: Ann\nContent-Type: application/pkcs7-mime\nContent-Transfer-Encoding: base64\n\n"


def signed(content):
    inside = {"content_type": "data", "content": content}
    data = {
        "version": "v1",
        "digest_algorithms": [],
        "signer_infos": [],
        "encap_content_info": inside,
    }
    return cms.ContentInfo({"content_type": "signed_data", "content": data}).dump()


def test_a_signed_file_gives_its_content():
    blob = reading_of(signed(b"<a>1</a>"), "bill.xml.p7m").parts[-1]
    assert (blob.name, blob.payload.data) == ("bill.xml", b"<a>1</a>")


def test_opaque_signed_mail():
    assert text_of(HEAD + base64.encodebytes(signed(ENTITY)), "a.eml") == "From: Ann\n\nPay 40"


def test_opaque_signed_mail_from_outlook():
    root = outlook_folder({0x1A: "IPM.Note.SMIME"}, 32)
    root["__attach_version1.0_#0"] = outlook_folder({0x3707: "smime.p7m", 0x3701: signed(ENTITY)})
    assert text_of(compound(root)) == "<file smime.p7m>"


def test_mail_with_a_detached_signature():
    head = b"From: Ann\nContent-Type: multipart/signed; boundary=b\n\n--b\n"
    tail = b"\n--b\nContent-Type: application/pkcs7-signature\n\nxx\n--b--\n"
    assert text_of(head + ENTITY + tail, "a.eml") == "From: Ann\n\nPay 40"


@pytest.mark.parametrize(
    ("data", "error"),
    [
        (cms.ContentInfo({"content_type": "enveloped_data"}).dump(), LockedFileError),
        (signed(None), UnsupportedFileError),
        (signed(ENTITY)[:-9], DamagedFileError),
    ],
)
def test_what_has_no_readable_content_is_refused(data, error):
    with pytest.raises(error):
        reading_of(data, "a.p7m")
