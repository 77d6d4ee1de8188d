import base64
import zlib

import pytest
from make_media import drawn_pdf, pdf, raw_pdf, source, write
from reportlab import rl_config

from filecontent import limits
from filecontent.errors import DamagedFileError, LimitError
from filecontent.readers.budget import Budget
from filecontent.readers.pdf import pages

WORDS = b"BT /F 12 Tf 80 600 Td (%s) Tj ET" % b" ".join(b"word%d" % n for n in range(12))
PACKED = zlib.compress(WORDS)
CODINGS = {
    b"/FlateDecode": bytes,
    b"[/ASCII85Decode /FlateDecode]": lambda data: base64.a85encode(data, wrapcol=40) + b"~>",
    b"[/ASCIIHexDecode/FlateDecode]": lambda data: data.hex(" ").encode() + b">",
}


def text_of(data):
    return "".join(block.text for block in pages.read(source(data), Budget()).sections[0].blocks)


def deflated(packed):
    return raw_pdf(packed, stream=b"/Filter/FlateDecode")


def flipped(data, at):
    return data[:at] + bytes([data[at] ^ 0x55]) + data[at + 1 :]


@pytest.mark.parametrize("filters", CODINGS)
def test_damaged_content_is_not_read_in_part(filters):
    def coded(packed):
        return raw_pdf(CODINGS[filters](packed), stream=b"/Filter" + filters)

    assert "word11" in text_of(coded(PACKED))
    for packed in (*(flipped(PACKED, at) for at in range(len(PACKED))), PACKED[:40]):
        with pytest.raises(DamagedFileError):
            text_of(coded(packed))


@pytest.mark.parametrize("uses_ascii85", [False, True])
def test_nor_is_it_under_an_owners_password(monkeypatch, uses_ascii85):
    monkeypatch.setattr(rl_config, "useA85", uses_ascii85)
    data = pdf("Pay within thirty days", password="")
    assert text_of(data) == "Pay within thirty days"
    with pytest.raises(DamagedFileError):
        text_of(flipped(data, data.index(b"endstream") - 30))


def test_a_stream_without_its_beginning_or_with_stray_bytes_is_damage():
    data = drawn_pdf(lambda canvas: write(canvas, "words"))
    at = data.index(b"stream\n")
    for start in (at - 20, at + 20):
        with pytest.raises(DamagedFileError):
            text_of(data[:start] + b"\xff" * 30 + data[start + 30 :])


def test_untidy_streams_are_no_damage():
    packer, inner = zlib.compressobj(), pdf("inner")
    only_flushed = packer.compress(WORDS) + packer.flush(zlib.Z_SYNC_FLUSH)
    holding_a_pdf = raw_pdf(
        WORDS, more=[b"<</Length %d>>stream\n%s\nendstream" % (len(inner), inner)]
    )
    for data in (deflated(PACKED[:-4]), deflated(only_flushed), holding_a_pdf):
        assert "word11" in text_of(data)
    assert text_of(deflated(b"")) == ""


def test_content_that_unpacks_past_the_limit(monkeypatch):
    monkeypatch.setattr(limits, "MAX_EXPANDED_BYTES", 1_000_000)
    with pytest.raises(LimitError, match="MAX_EXPANDED_BYTES"):
        text_of(deflated(zlib.compress(b" " * 2_000_000)))
