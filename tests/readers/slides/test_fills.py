import re
from io import BytesIO

import pytest
from pptx import Presentation
from pptx.dml.color import RGBColor
from pptx.enum.dml import MSO_THEME_COLOR as Theme
from pptx.enum.shapes import MSO_SHAPE
from pptx.util import Pt

from filecontent import FileContent, to_text

BLUE, RED, GREEN, PURPLE = Theme.ACCENT_1, Theme.ACCENT_2, Theme.ACCENT_3, Theme.ACCENT_4
ORANGE = Theme.ACCENT_6


def marks(*colours):
    """A text names the colour of the shape's style, and anything else that of its own fill."""
    deck = Presentation()
    shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
    for at, colour in enumerate(colours):
        shape = shapes.add_shape(MSO_SHAPE.RECTANGLE, *map(Pt, (20, 60 * at, 100, 40)))
        shape.text = f"Task {at}"
        if isinstance(colour, str):
            shape.element.find(".//{*}fillRef")[0].set("val", colour)
        elif colour is None:
            shape.element.find(".//{*}fillRef")[0].set("val", "accent2")
            shape.fill.background()
        else:
            shape.fill.solid()
            name = "rgb" if isinstance(colour, RGBColor) else "theme_color"
            setattr(shape.fill.fore_color, name, colour)
    deck.save(file := BytesIO())
    text = to_text(FileContent.from_bytes(file.getvalue(), filename="deck.pptx"))
    return re.findall(r"\[(\w+) fill\]", text)


@pytest.mark.parametrize("red", [RED, "accent2", RGBColor(192, 0, 0)])
def test_a_status_may_take_its_colours_from_the_theme(red):
    assert marks(BLUE, red, ORANGE, GREEN) == ["red", "orange", "green"]


@pytest.mark.parametrize("colours", [(BLUE, RED, GREEN, PURPLE), (ORANGE, GREEN), (None, GREEN)])
def test_a_theme_that_only_decorates_is_left_out(colours):
    assert marks(*colours) == []
