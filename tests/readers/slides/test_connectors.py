from io import BytesIO

import pytest
from pptx import Presentation
from pptx.dml.color import RGBColor
from pptx.enum.shapes import MSO_CONNECTOR, MSO_SHAPE
from pptx.util import Pt

from filecontent import FileContent, read


class Slide:
    def __init__(self):
        self.deck = Presentation()
        self.shapes = self.deck.slides.add_slide(self.deck.slide_layouts[6]).shapes

    def box(self, text, left, top, width=100, height=40, form=MSO_SHAPE.RECTANGLE):
        shape = self.shapes.add_shape(form, *map(Pt, (left, top, width, height)))
        shape.text = text
        return shape

    def line(self, *corners, tip=None):
        line = self.shapes.add_connector(MSO_CONNECTOR.STRAIGHT, *map(Pt, corners))
        if tip:
            stroke = line.element.spPr.get_or_add_ln()
            name = stroke.tag.removesuffix("ln") + tip
            stroke.append(stroke.makeelement(name, {"type": "triangle"}))
        return line

    def text(self):
        self.deck.save(file := BytesIO())
        return read(FileContent.from_bytes(file.getvalue(), filename="deck.pptx")).markdown()

    def links(self):
        return self.text().partition("Connectors: ")[2].strip()


@pytest.fixture
def slide():
    return Slide()


def test_glue_is_believed(slide):
    line = slide.line(0, 0, 1, 1)
    line.begin_connect(slide.box("Director", 200, 20), 2)
    line.end_connect(slide.box("Depot", 20, 200), 0)
    assert slide.links() == "Director — Depot"


@pytest.mark.parametrize(("tip", "link"), [("tailEnd", "Pay → Order"), ("headEnd", "Order → Pay")])
def test_an_arrow_that_only_touches_has_its_direction_and_its_label(slide, tip, link):
    slide.box("Order", 20, 20)
    slide.box("Pay", 300, 20)
    slide.box("Yes", 195, 15, 30, 20)
    slide.line(298, 40, 123, 40, tip=tip)
    assert slide.links() == f"{link} (Yes)"


def test_a_tree_of_single_strokes(slide):
    for name, left, top in (("Depot", 20, 200), ("Fleet", 380, 200), ("Director", 200, 20)):
        slide.box(name, left, top)
    for corners in ((70, 130, 70, 200), (430, 130, 430, 200), (250, 60, 250, 130)):
        slide.line(*corners)
    slide.line(70, 130, 430, 130)
    assert slide.links() == "Director — Depot; Director — Fleet"


def test_a_block_arrow_in_a_moved_group(slide):
    slide.box("Wash", 20, 220)
    slide.box("Dry", 200, 220)
    arrow = slide.box("", 130, 30, 60, 20, MSO_SHAPE.LEFT_ARROW)
    slide.shapes.add_group_shape([arrow]).top = Pt(230)
    assert slide.links() == "Dry → Wash"


def test_a_rule_between_a_title_and_its_text_joins_nothing(slide):
    slide.box("Results", 20, 20, 600)
    slide.box("Sales rose", 20, 64, 500)
    slide.line(20, 62, 620, 62)
    slide.box("Costs", 20, 220, 600)
    slide.box("They fell", 20, 262, 600)
    slide.line(20, 260, 520, 262)
    assert slide.links() == ""


@pytest.mark.parametrize(("name", "link"), [("1.0", ""), ("50%", ""), ("2", "Start → 2")])
def test_a_pointer_is_not_joined_to_a_figure_of_an_axis(slide, name, link):
    slide.box("Start", 20, 200)
    slide.box(name, 20, 60)
    slide.line(70, 200, 70, 102, tip="tailEnd")
    assert slide.links() == link


def test_a_pointer_on_the_edge_of_a_text_does_not_lead_to_it(slide):
    slide.box("Exact points", 20, 20, 400)
    slide.box("Scale", 200, 50, 100, 50)
    slide.line(200, 60, 200, 100, tip="tailEnd")
    assert slide.links() == ""


def test_a_word_in_another_colour_is_marked(slide):
    paragraph = slide.box("The launch in the north is ", 20, 20).text_frame.paragraphs[0]
    run = paragraph.add_run()
    run.text, run.font.color.rgb = "late", RGBColor(255, 0, 0)
    assert "The launch in the north is [in red: late]" in slide.text()


def test_status_lights_without_text_are_reported(slide):
    for top, rgb in ((20, "FF0000"), (80, "00B050")):
        fill = slide.box("", 20, top, 20, 20, MSO_SHAPE.OVAL).fill
        fill.solid()
        fill.fore_color.rgb = RGBColor.from_string(rgb)
    slide.deck.save(file := BytesIO())
    [loss] = read(FileContent.from_bytes(file.getvalue(), filename="deck.pptx")).lost
    assert (loss.kind, loss.place.page) == ("formatting", 1) and "colours of shapes" in str(loss)
