import pytest
from make_documents import (
    dot,
    epub,
    reading_of,
    text_of,
    unzipped,
    zipped,
)

from filecontent.errors import LockedFileError


def test_a_book_is_read_in_the_order_of_its_spine():
    data = epub(
        '<h1>One</h1><img src="../p.png" alt="Map"/>', "<p>Two</p>", files={"b/p.png": dot()}
    )
    assert text_of(data) == "Title: A Book\n\n# One\n<picture 1: Map>\nTwo"


def test_a_book_with_drm_is_locked():
    listing = '<encryption><CipherReference URI="b/text/c%200.xhtml"/></encryption>'
    with pytest.raises(LockedFileError, match="DRM"):
        reading_of(epub("x", files={"META-INF/encryption.xml": listing}))


def test_a_book_that_lacks_a_chapter():
    parts = unzipped(epub("one", "two"))
    del parts["b/text/c 0.xhtml"]
    reading = reading_of(zipped(parts))
    assert (reading.parts[-1], reading.lost) == (
        "Title: A Book\n\ntwo",
        ("chapters that it lists but does not hold",),
    )


@pytest.mark.parametrize(
    ("path", "change", "is_in_order"),
    [
        ("b/i.opf", lambda index: index.replace(b"A Book", b"A & B&nbsp;<br>"), True),
        ("META-INF/container.xml", lambda _: b"", True),
        ("b/i.opf", lambda index: index[:40], False),
        ("b/i.opf", lambda _: b"", False),
    ],
)
def test_a_book_with_a_malformed_index(path, change, is_in_order):
    parts = unzipped(epub("one", "two"))
    reading = reading_of(zipped(parts | {path: change(parts[path])}))
    assert reading.parts[-1].endswith("one\n\ntwo" if is_in_order else "two\n\none")
    assert bool(reading.lost) != is_in_order
