import random

import pytest
from compressed_rtf import compress

from filecontent.errors import DamagedFileError
from filecontent.readers.mail.compressed_rtf import decompressed

WORDS = [
    b"harbour ",
    b"\\par ",
    b"aaaaaaaaaaaaaaaaaaaa",
    b"ababababab",
    b"Times New Roman",
    b"\xe9",
]
LONGER_THAN_THE_WINDOW = rb"{\rtf1\ansi " + b"".join(random.Random(1).choices(WORDS, k=600)) + b"}"


@pytest.mark.parametrize("is_compressed", [True, False])
def test_it_undoes_another_librarys_work(is_compressed):
    assert decompressed(compress(LONGER_THAN_THE_WINDOW, is_compressed)) == LONGER_THAN_THE_WINDOW


def test_a_body_that_is_cut_short_is_damage():
    with pytest.raises(DamagedFileError):
        decompressed(compress(rb"{\rtf1 Harbour dues}")[:-3])
