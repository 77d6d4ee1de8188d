"""Slides, OpenDocument, RTF, EPUB and HWP."""

import struct
import sys

import pytest
from make_documents import (
    WORD_NAMESPACES,
    compound,
    dot,
    epub,
    odf,
    pptx,
    raw_docx,
    reading_of,
    saved,
    text_of,
    unzipped,
    zipped,
)
from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from filecontent.errors import DamagedFileError, LockedFileError, MissingExtraError


def test_slides_have_numbers_and_notes_and_share_a_logo():
    assert text_of(pptx("One", "Two", notes="Smile", picture=dot())) == (
        "## Slide 1\n\n### One\n<picture 1: image.png>\nSpeaker notes: Smile\n\n"
        "## Slide 2\n\n### Two\n[picture 1 again]\nSpeaker notes: Smile"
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
        "[Chart (pie)]\n|  | Sales |\n|---|---|\n| East | 1.25 |\n| West | 2 |"
    )


def test_smart_art_gives_its_text():
    drawing = 'xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main"'
    points = "".join(f"<pt><t><a:p><a:r><a:t>{x}</a:t></a:r></a:p></t></pt>" for x in "AB")
    data = raw_docx(
        '<w:p><w:r><w:drawing><relIds r:dm="diagramData"/></w:drawing></w:r></w:p>',
        diagramData=f"<dataModel {drawing} {WORD_NAMESPACES}>{points}</dataModel>".encode(),
    )
    assert text_of(data) == "Diagram: A; B"


def test_an_opendocument_text():
    body = (
        '<text:h text:outline-level="2">Plan</text:h>'
        '<text:p>a<text:s text:c="2"/>b<text:note><text:note-citation>1</text:note-citation>'
        "<text:note-body><text:p>Foot</text:p></text:note-body></text:note>"
        "<office:annotation><dc:creator>Ann</dc:creator><dc:date>2020</dc:date>"
        "<text:p>Why?</text:p></office:annotation> c</text:p>"
        "<text:list><text:list-item><text:p>item</text:p></text:list-item></text:list>"
        '<text:p><draw:frame><draw:image xlink:href="p.png"/><svg:desc>Dot</svg:desc>'
        "</draw:frame></text:p>"
    )
    header = "<style:header><text:p>Draft</text:p></style:header>"
    assert text_of(odf("text", body, master=header, files={"p.png": dot()})) == (
        "## Plan\n\na  b[^1] c\n[Comment by Ann: Why?]\n\n- item\n<picture 1: Dot>\n"
        "[^1]: Foot\n\nHeader: Draft"
    )


def test_opendocument_slides():
    frame = "<draw:frame><draw:text-box><text:p>{}</text:p></draw:text-box></draw:frame>"
    page = f"{frame.format('Shown')}<presentation:notes>{frame.format('Said')}</presentation:notes>"
    style = '<style:style style:name="h"><look presentation:visibility="hidden"/></style:style>'
    data = odf("presentation", f'<draw:page draw:style-name="h">{page}</draw:page>', style)
    assert text_of(data) == "## Slide 1 (hidden)\n\nShown\n\nSpeaker notes: Said"


def test_an_encrypted_opendocument_is_locked():
    with pytest.raises(LockedFileError):
        reading_of(odf("text", "", files={"META-INF/manifest.xml": "<encryption-data/>"}))


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (r"caf\'e9 \{x\}\par next", "café {x}\n\nnext"),
        (r"{\fonttbl{\f1\fcharset129 Gulim;}}\f1\'c7\'d1\'b1\'db", "한글"),
        (r"\uc1\u-10179?\u-8704?\u233\'e9!", "😀é!"),
        (
            r"\intbl a\cell b\cell\row\intbl\cell d\cell\row\pard z",
            "| a | b |\n|---|---|\n|  | d |\n\nz",
        ),
        (r"{\header Top}a{\footnote Foot}b", "a[^1]b\n\n[^1]: Foot\n\nHeader: Top"),
        (r"a{\*\atnauthor Ann}{\*\annotation Why?}{\*\unknown x}", "a\n[Comment by Ann: Why?]"),
        (
            r"a{\*\shppict{\pict\pngblip " + dot().hex() + r"}}{\nonshppict{\pict 00}}",
            "a\n<picture 1>",
        ),
    ],
)
def test_rtf(content, expected):
    assert text_of(rb"{\rtf1\ansi %s}" % content.encode()) == expected


def test_rtf_that_closes_too_early_is_damaged():
    with pytest.raises(DamagedFileError):
        reading_of(rb"{\rtf1 first}\par second}")


def test_a_book_is_read_in_the_order_of_its_spine():
    data = epub(
        '<h1>One</h1><img src="../p.png" alt="Map"/>', "<p>Two</p>", files={"b/p.png": dot()}
    )
    assert text_of(data) == "Title: A Book\n# One\n<picture 1: Map>\nTwo"


def test_a_book_with_drm_is_locked():
    listing = '<encryption><CipherReference URI="b/text/c%200.xhtml"/></encryption>'
    with pytest.raises(LockedFileError, match="DRM"):
        reading_of(epub("x", files={"META-INF/encryption.xml": listing}))


def hwp(flags, body=b""):
    header = b"HWP Document File".ljust(35, b"\0") + b"\5" + bytes([flags]).ljust(220, b"\0")
    return compound({"FileHeader": header, "DocInfo": b"", "BodyText": {"Section0": body}})


def test_hwp_keeps_its_footnotes():
    def record(tag, level, data):
        return struct.pack("<I", tag | level << 10 | len(data) << 20) + data

    def paragraph(level, text):
        return record(66, level, bytes(24)) + record(67, level + 1, text.encode("utf-16-le"))

    note = record(71, 1, b"  nf") + record(72, 2, bytes(8)) + paragraph(2, "각주 내용\r")
    text = text_of(hwp(0, paragraph(0, "본문\r") + note + paragraph(0, "끝\r")))
    assert [text.count(words) for words in ("본문", "각주 내용", "끝")] == [1, 1, 1]


def test_hwp_without_its_extra_gives_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "unhwp", None)
    with pytest.raises(MissingExtraError, match=r"filecontent\[hwp\]"):
        reading_of(hwp(0))


@pytest.mark.parametrize(("flags", "error"), [(2, LockedFileError), (1, DamagedFileError)])
def test_hwp_that_cannot_be_read(flags, error):
    with pytest.raises(error, match=r"a\.hwp"):
        reading_of(hwp(flags, b"not deflated"), "a.hwp")


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (rb"{\fonttbl{\f1\fcharset2{\*\panose 05}Symbol;}}5 {\f1 m}g {\f1\'b3} 3", "5 μg ≥ 3"),
        (rb"\uc0 \u55357\uc1 \u56832\'3f", "😀"),
        (rb"{\stylesheet{\f1 Symbol;}}\f1 mg", "mg"),
        (rb"{\fonttbl{\f1\fcharset0 Open{\*\falt Symbol};}}\f1 mg", "mg"),
        (rb"{\strike old} new", "~~old~~ new"),
        (rb"{\listtext\tab}Heading", "Heading"),
    ],
)
@pytest.mark.parametrize("mark", [b"", b"\xef\xbb\xbf"])
def test_rtf_as_word_processors_write_it(content, expected, mark):
    assert text_of(mark + rb"{\rtf1 %s}" % content, "a.rtf") == expected


def test_struck_text_in_the_symbol_font_in_opendocument():
    look = '<style:text-properties style:text-line-through-style="solid" style:font-name="Symbol"/>'
    body = '<text:p><text:span text:style-name="S">m</text:span> new</text:p>'
    styles = f'<style:style style:name="S">{look}</style:style>'
    assert text_of(odf("text", body, styles)) == "~~μ~~ new"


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


def test_a_book_that_lacks_a_chapter():
    parts = unzipped(epub("one", "two"))
    del parts["b/text/c 0.xhtml"]
    reading = reading_of(zipped(parts))
    assert (reading.parts[-1], reading.lost) == (
        "two",
        ("chapters that it lists but does not hold",),
    )
