"""A loss has the kind by which a caller would accept it."""

import pytest
from make_documents import reading_of, zipped


@pytest.mark.parametrize(
    ("name", "data", "kind"),
    [
        ("a.zip", zipped({"a.txt": b"words", ".env": b"KEY=1"}), "secrets"),
        ("a.rtf", rb"{\rtf1\ansi\ansicpg1252 caf\'81}", "characters"),
        ("a.rtf", rb"{\rtf1 words{\object{\*\objdata zz}}}", "files"),
        (
            "a.eml",
            b"From: a@example.com\nContent-Type: multipart/mixed; boundary=b\n\n--b\n\nwords",
            "damage",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_a_reader_loses_has_a_kind(name, data, kind):
    assert [loss.kind for loss in reading_of(data, name).losses] == [kind]
