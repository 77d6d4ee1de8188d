import base64
import re
import zlib

import pytest
from make_documents import reading_of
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


def is_reported(data):
    try:
        return any(loss.kind == "damage" for loss in pages.read(source(data), Budget()).lost)
    except DamagedFileError:
        return True


def deflated(packed):
    return raw_pdf(packed, stream=b"/Filter/FlateDecode")


def flipped(data, at):
    return data[:at] + bytes([data[at] ^ 0x55]) + data[at + 1 :]


@pytest.mark.parametrize("filters", CODINGS)
def test_damaged_content_is_not_read_in_silence(filters):
    def coded(packed):
        return raw_pdf(CODINGS[filters](packed), stream=b"/Filter" + filters)

    assert "word11" in text_of(coded(PACKED))
    for packed in (*(flipped(PACKED, at) for at in range(len(PACKED))), PACKED[:40]):
        assert is_reported(coded(packed))
    with pytest.raises(DamagedFileError):  # nothing is left to give
        text_of(coded(flipped(PACKED, 0)))


@pytest.mark.parametrize("uses_ascii85", [False, True])
def test_nor_is_it_under_an_owners_password(monkeypatch, uses_ascii85):
    monkeypatch.setattr(rl_config, "useA85", uses_ascii85)
    data = pdf("Pay within thirty days", password="")
    assert text_of(data) == "Pay within thirty days"
    assert is_reported(flipped(data, data.index(b"endstream") - 30))


def test_a_stream_without_its_beginning_or_with_stray_bytes_is_damage():
    data = drawn_pdf(lambda canvas: write(canvas, "words"))
    at = data.index(b"stream\n")
    for start in (at - 20, at + 20):
        assert is_reported(data[:start] + b"\xff" * 30 + data[start + 30 :])


@pytest.mark.parametrize("password", [None, ""])
@pytest.mark.parametrize("count", [24, 130])
def test_the_pages_are_given_and_the_doubtful_ones_named(count, password):
    data = pdf(*(f"Offer {n}." for n in range(1, count + 1)), password=password)
    ends = [found.start() for found in re.finditer(b"endstream", data)]
    reading = reading_of(flipped(flipped(data, ends[6] - 30), ends[22] - 30), "a.pdf")
    assert reading.lost == ("whatever damage has cut or garbled on pages 7, 23",)
    text = "".join(part for part in reading.parts if isinstance(part, str))
    assert all(f"Offer {n}." in text for n in range(1, count + 1) if n not in (7, 23))


def test_damage_that_no_page_uses_blames_no_page():
    bad = b"<</Length 40/Filter/FlateDecode>>stream\n%s\nendstream" % PACKED[:40]
    data = raw_pdf(WORDS, more=[bad])
    assert "word11" in text_of(data)
    (loss,) = pages.read(source(data), Budget()).lost
    assert (loss.kind, str(loss)) == ("damage", "whatever a damaged part of the file held")


def test_untidy_streams_are_no_damage():
    packer, inner = zlib.compressobj(), pdf("inner")
    only_flushed = packer.compress(WORDS) + packer.flush(zlib.Z_SYNC_FLUSH)
    holding_a_pdf = raw_pdf(
        WORDS, more=[b"<</Length %d>>stream\n%s\nendstream" % (len(inner), inner)]
    )
    for data in (deflated(PACKED[:-4]), deflated(only_flushed), holding_a_pdf):
        assert "word11" in text_of(data)
        assert not is_reported(data)
    assert text_of(deflated(b"")) == ""


def test_content_that_unpacks_past_the_limit(monkeypatch):
    monkeypatch.setattr(limits, "MAX_EXPANDED_BYTES", 1_000_000)
    with pytest.raises(LimitError, match="MAX_EXPANDED_BYTES"):
        text_of(deflated(zlib.compress(b" " * 2_000_000)))


@pytest.mark.parametrize("pattern", [rb"(?<=stream\n).+?(?=endstream)", rb"<<\s*/Filter.+?endobj"])
def test_content_that_was_zeroed_is_reported(pattern):
    data = drawn_pdf(*[lambda canvas: write(canvas, "Pay 900 pounds")] * 3)
    [_, second, _] = re.finditer(pattern.replace(b"(?<=", b"(?<=>>\n"), data, re.DOTALL)
    assert is_reported(data[: second.start()] + bytes(len(second[0])) + data[second.end() :])
