"""The quick calls give what the checked ones give."""

from ctypes import c_void_p, cast

import pytest
from make_media import raw_pdf
from pypdfium2 import PdfDocument

from filecontent.readers.pdf import calls

CONTENT = b"""BT /F 9 Tf 0 2 -2 0 50 60 Tm (ab) Tj ET
1 0 0 rg 1 0 0 1 5 7 cm 0 0 m 10 20 l 30 0 m 40 0 l f"""


@pytest.fixture
def page():
    return PdfDocument(raw_pdf(CONTENT))[0]


def test_painted_objects(page):
    text, path = map(c_void_p, calls.objects_in_page(cast(page.raw, c_void_p)))
    for item, checked in zip((text, path), page.get_objects(), strict=True):
        assert (calls.kind_of(item), calls.bounds(item)) == (checked.type, checked.get_bounds())
        assert calls.matrix_of(item) == checked.get_matrix().get()
    assert calls.fill_colour(path) == (255, 0, 0, 255)
    assert [bool(mode) for mode in calls.draw_mode(path)] == [True, False]
    runs = calls.outlines(path, calls.count_segments(path), calls.matrix_of(path))
    assert runs == [[(5, 7), (15, 27)], [(35, 7), (45, 7)]]


def test_characters(page):
    text = page.get_textpage()
    handle = cast(text.raw, c_void_p)
    first, last = (text.get_charbox(at, loose=True) for at in (0, 1))
    assert calls.characters_box(handle, 0, 1) == first
    assert calls.characters_box(handle, 0, 2) == (*first[:2], *last[2:])
    assert calls.character_origin(handle, 0) == (50, 60)
    assert calls.character_matrix(handle, 0)[:4] == (0, 2, -2, 0)
    assert calls.font_size(handle, 0) == 9
