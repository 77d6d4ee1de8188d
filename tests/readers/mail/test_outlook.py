import pytest
from compressed_rtf import compress
from make_documents import compound, outlook_folder, reading_of, text_of

from filecontent.errors import DamagedFileError


def test_outlook_recipients_an_rtf_body_and_an_enclosed_message():
    inner = outlook_folder({0x37: "Old", 0x1013: b"<b>inner</b>", 0x3FDE: 65001}, header_size=24)
    root = outlook_folder({0x1009: compress(rb"{\rtf1 outer}"), 0x39: 132223104 * 10**9}, 32)
    root["__recip_version1.0_#0"] = outlook_folder({0xC15: 2, 0x3001: "Bo", 0x39FE: "b@x.org"})
    root["__attach_version1.0_#0"] = outlook_folder({}) | {"__substg1.0_3701000D": inner}
    assert text_of(compound(root)) == (
        "Cc: Bo <b@x.org>\nDate: 2020-01-01T00:00:00+00:00\n\nouter\n\n"
        "[Attached message]\nSubject: Old\n\ninner\n[End of the attached message]"
    )


def test_an_rtf_body_that_fails_its_checksum_is_damaged():
    packed = compress(rb"{\rtf1 outer}")[:-1] + b"\xff"
    with pytest.raises(DamagedFileError):
        reading_of(compound(outlook_folder({0x1009: packed}, 32)), "a.msg")
