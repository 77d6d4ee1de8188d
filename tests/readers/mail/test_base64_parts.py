import base64

import pytest
from make_documents import reading_of, text_of

from filecontent.errors import DamagedFileError

HEAD = b"From: a@example.com\nContent-Transfer-Encoding: base64\n\n"


@pytest.mark.parametrize("footer", ["____\nDev list", "\n-- \nhttp://x.org", "\nBye\nSee you all"])
@pytest.mark.parametrize("length", [5, 57, 100_000])
@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_base64_before_the_footer_of_a_list(footer, length, line_end):
    data = (HEAD + base64.encodebytes(b"a" * length) + footer.encode()).replace(b"\n", line_end)
    assert text_of(data, "a.eml") == f"From: a@example.com\n\n{'a' * length}\n\n{footer.strip()}"


def test_base64_in_several_padded_blocks():
    blocks = b"".join(map(base64.encodebytes, (b"one ", b"two, ", b"three")))
    assert text_of(HEAD + blocks, "a.eml").endswith("\none two, three")


@pytest.mark.parametrize("at", [10, 200, -10])
def test_damaged_base64_is_not_taken_for_a_footer(at):
    encoded = bytearray(base64.encodebytes(b"a" * 500))
    encoded[at] = ord("*")
    with pytest.raises(DamagedFileError):
        reading_of(HEAD + encoded, "a.eml")


def test_a_footer_past_ascii():
    data = HEAD + base64.encodebytes(b"a") + "-- \nGrüße".encode()
    assert text_of(data, "a.eml").endswith("a\n\n-- \nGrüße")
