from make_documents import (
    dot,
    pptx,
    saved,
    text_of,
)
from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from filecontent.data.blob import Blob
from filecontent.data.payload import Payload
from filecontent.readers.budget import Budget
from filecontent.readers.slides.pptx import read


def test_slides_have_numbers_and_notes_and_share_a_logo():
    assert text_of(pptx("One", "Two", notes="Smile", picture=dot())) == (
        "## Slide 1\n\n### One\n<picture 1: image.png>\nSpeaker notes: Smile\n\n"
        "## Slide 2\n\n### Two\n\n[picture 1 again]\n\nSpeaker notes: Smile"
    )


def test_a_hidden_slide_with_a_group_and_a_chart():
    presentation = Presentation()
    slide = presentation.slides.add_slide(presentation.slide_layouts[6])
    slide.element.set("show", "0")
    slide.shapes.add_group_shape().shapes.add_textbox(0, 0, 9, 9).text = "Grouped"
    data = CategoryChartData()
    data.categories = ["East", "West"]
    data.add_series("Sales", [1.25, 2])
    slide.shapes.add_chart(XL_CHART_TYPE.PIE, 0, 0, 9, 9, data)
    assert text_of(saved(presentation)) == (
        "## Slide 1 (hidden)\n\nGrouped\n\n"
        "[Chart (pie)]\n| | Sales |\n|---|---|\n| East | 1.25 |\n| West | 2 |"
    )


def test_a_shape_that_is_a_link_with_struck_text_in_the_symbol_font():
    presentation = Presentation()
    box = presentation.slides.add_slide(presentation.slide_layouts[6]).shapes.add_shape(
        1, 0, 0, 9, 9
    )
    box.click_action.hyperlink.address = "https://example.com/"
    run = box.text_frame.paragraphs[0].add_run()
    run.text, run.font.name = "m", "Symbol"
    run.font._element.set("strike", "sngStrike")
    assert text_of(saved(presentation)) == "## Slide 1\n\n<https://example.com/>\n\n~~μ~~"


def test_merged_cells_keep_their_spans_and_what_they_cover():
    presentation = Presentation()
    slide = presentation.slides.add_slide(presentation.slide_layouts[6])
    grid = slide.shapes.add_table(2, 3, 0, 0, 9, 9).table
    grid.cell(0, 0).merge(grid.cell(1, 1))
    grid.cell(0, 0).text, grid.cell(1, 1).text, grid.cell(1, 2).text = "a", "old", "b"
    data = saved(presentation)
    table = read(Blob.of(Payload(data)), Budget()).sections[0].blocks[0]
    assert [[(cell.columns, cell.rows) for cell in row] for row in table.cells] == [
        [(2, 2), (1, 1)],
        [(1, 1)],
    ]
    assert text_of(data).endswith("| a | b |\n\nUnder merged cells: old")


def test_the_lines_of_a_shape_stay_together():
    presentation = Presentation()
    shapes = presentation.slides.add_slide(presentation.slide_layouts[6]).shapes
    shapes.add_textbox(0, 0, 9, 9).text = "a\n\nb"
    frame = shapes.add_textbox(0, 0, 9, 9).text_frame
    frame.text = "c\nd"
    frame.paragraphs[1].level = 1
    assert text_of(saved(presentation)) == "## Slide 1\n\na\nb\n\nc\n  - d"


def test_placeholders_stand_where_their_layout_puts_them():
    presentation = Presentation()
    slide = presentation.slides.add_slide(presentation.slide_layouts[4])
    words = ["Votes", "Approved", "Roof", "Rejected", "Van"]
    for shape, word in zip(list(slide.placeholders), words, strict=True):
        shape.text = word
        slide.shapes.element.insert(2, shape.element)
    assert text_of(saved(presentation)).split()[4:] == words


def test_lists_keep_their_letters_and_boxes():
    presentation = Presentation()
    shapes = presentation.slides.add_slide(presentation.slide_layouts[6]).shapes
    frame = shapes.add_textbox(0, 0, 9, 9).text_frame
    frame.text = "one\ntwo\ndone"
    roman = [("buAutoNum", {"type": "romanLcParenBoth", "startAt": "3"})]
    box = [("buFont", {"typeface": "Wingdings"}), ("buChar", {"char": "ü"})]
    for paragraph, bullet in zip(frame.paragraphs, (roman, roman, box), strict=True):
        looks = paragraph._p.get_or_add_pPr()
        looks.extend(looks.makeelement(looks.tag.replace("pPr", tag), how) for tag, how in bullet)
    text = text_of(saved(presentation))
    assert all(line in text for line in ("(iii) one", "(iv) two", "✓ done"))


def test_a_label_written_on_a_chart_and_a_table_in_the_notes():
    presentation = Presentation()
    slide = presentation.slides.add_slide(presentation.slide_layouts[6])
    data = CategoryChartData()
    data.categories = ["East", "West"]
    data.add_series("Sales", [1, 2])
    chart = slide.shapes.add_chart(XL_CHART_TYPE.PIE, 0, 0, 9, 9, data).chart
    chart.series[0].points[1].data_label.text_frame.text = "Estimate"
    frame = slide.shapes.add_table(1, 1, 0, 0, 9, 9)
    frame.table.cell(0, 0).text = "Aside"
    slide.notes_slide.shapes.element.append(frame.element)
    shown, notes = text_of(saved(presentation)).split("Speaker notes")
    assert "| West | 2 | Estimate |" in shown
    assert "Aside" in notes


def test_the_text_of_a_layout_and_a_loss_say_their_slides():
    presentation = Presentation()
    slides = [presentation.slides.add_slide(presentation.slide_layouts[at]) for at in (6, 5, 6)]
    for words, owner in ("In EUR", slides[0].slide_layout), ("Draft", presentation.slide_master):
        box = slides[0].shapes.add_textbox(0, 0, 9, 9)
        box.text = words
        owner.shapes.element.append(box.element)
    relationships = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    slides[1].part.relate_to("clip.mp4", f"{relationships}/video", is_external=True)
    document = read(Blob.of(Payload(saved(presentation))), Budget())
    (layouts,) = document.sections[-1].blocks
    assert [block.markdown() for block in layouts.blocks] == ["In EUR", "Draft"]
    assert layouts.shown_on == ((1, 3), (1, 2, 3))
    (loss,) = document.lost
    assert (loss.kind, str(loss)) == ("sound", "audio and video clips on slide 2")
