import pytest

from filecontent.document.model import plain
from filecontent.readers.slides.slide_order import Box, Shape, in_reading_order

LAYOUTS = {
    "columns under headings": [(0, 0, 4, 1), (0, 2, 4, 3), (5, 0, 4, 1), (5, 2, 4, 3)],
    "columns between wide texts": [
        *((0, 0, 9, 1), (0, 2, 4, 1), (0, 4, 4, 1)),
        *((5, 2, 4, 1), (5, 4, 4, 1), (0, 6, 9, 1)),
    ],
    "labels beside their texts": [(0, 0, 2, 1), (3, 0, 6, 1), (0, 2, 2, 1), (3, 2, 6, 1)],
    "columns on a backdrop": [(0, 0, 9, 9), (0, 1, 4, 1), (0, 3, 4, 1), (5, 1, 4, 1), (5, 3, 4, 1)],
    "stairs that climb": [(6, 0, 2, 1), (3, 2, 2, 1), (0, 4, 2, 1)],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_shapes_are_read_by_their_places(layout):
    shapes = [Shape(Box.sized(*box), plain(str(box))) for box in LAYOUTS[layout]]
    assert in_reading_order(reversed(shapes)) == tuple(shape.blocks[0] for shape in shapes)
