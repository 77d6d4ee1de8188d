import io
import math

import pytest
from make_media import PAGE, drawn_pdf, image, pdf, place, source
from PIL import Image

from filecontent.readers.pdf import opening
from filecontent.readers.pdf.rendering import render


def rendered(data):
    page = render(source(data), 0)
    return Image.open(io.BytesIO(page.payload.data))


def test_type_is_rendered_as_grey_png_and_photographs_as_jpeg():
    typed = rendered(pdf("A line of prose"))
    assert (typed.format, typed.mode, typed.size) == ("PNG", "L", (1275, 1650))
    assert typed.getextrema() == (0, 255)
    photo = drawn_pdf(
        lambda canvas: place(canvas, image(700, 900, "JPEG", noise=True), 0, 0, *PAGE)
    )
    assert rendered(photo).format == "JPEG"


def test_rendering_keeps_colours_and_bounds_pixels():
    def poster(canvas):
        canvas.setPageSize((14_000, 14_000))
        place(canvas, image(8, 8), 0, 0, 14_000, 14_000)

    page = rendered(drawn_pdf(poster))
    assert math.prod(page.size) <= 5_010_000
    assert page.getpixel((5, 5)) == pytest.approx((255, 0, 0), abs=3)


def test_the_file_is_opened_once_for_all_its_pages(monkeypatch):
    openings, check_end = [], opening.check_end
    monkeypatch.setattr(opening, "check_end", lambda data: openings.append(check_end(data)))
    blob = source(pdf("a", "b"))
    assert render(blob, 0).payload != render(blob, 1).payload
    assert len(openings) == 1
