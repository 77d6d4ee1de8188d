import pytest
from make_documents import (
    dot,
    odf,
    reading_of,
    text_of,
)

from filecontent.data.blob import Blob
from filecontent.data.payload import Payload
from filecontent.document.model import Cell, Table, plain
from filecontent.errors import LockedFileError
from filecontent.readers.budget import Budget
from filecontent.readers.office.odf import read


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


def test_struck_text_in_the_symbol_font_in_opendocument():
    look = '<style:text-properties style:text-line-through-style="solid" style:font-name="Symbol"/>'
    body = '<text:p><text:span text:style-name="S">m</text:span> new</text:p>'
    styles = f'<style:style style:name="S">{look}</style:style>'
    assert text_of(odf("text", body, styles)) == "~~μ~~ new"


def test_an_opendocument_list_goes_on_from_the_one_that_it_names():
    def listed(attributes, *items):
        content = "".join(f"<text:list-item><text:p>{x}</text:p></text:list-item>" for x in items)
        return f'<text:list text:style-name="N" {attributes}>{content}</text:list>'

    level = '<text:list-level-style-number text:level="1"/>'
    style = f'<text:list-style style:name="N">{level}</text:list-style>'
    body = listed('xml:id="a"', "A", "B") + listed("", "C") + listed('text:continue-list="a"', "D")
    assert text_of(odf("text", body, style)).endswith("1. C\n3. D")


def test_merged_cells_keep_their_spans():
    cell = "<table:table-cell {}><text:p>{}</text:p></table:table-cell>".format
    spans = 'table:number-columns-spanned="2" table:number-rows-spanned="2"'
    covered = "<table:covered-table-cell/>"
    rows = cell(spans, "a") + covered + cell("", "b"), covered * 2 + cell("", "c")
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    document = read(Blob.of(Payload(odf("text", f"<table:table>{body}</table:table>"))), Budget())
    assert document.sections[0].blocks == (
        Table(((Cell(plain("a"), 2, 2), Cell(plain("b"))), (Cell(plain("c")),))),
    )


def test_a_tracked_deletion_stands_where_it_was():
    body = (
        '<text:tracked-changes><text:changed-region text:id="c"><text:deletion>'
        "<text:p>five</text:p><text:p>days</text:p></text:deletion></text:changed-region>"
        '</text:tracked-changes><text:p>In <text:change text:change-id="c"/> a week</text:p>'
    )
    assert text_of(odf("text", body)) == "In [deleted: five days] a week"


def test_the_mark_of_a_raised_note_matches_the_note():
    look = '<style:text-properties style:text-position="super 58%"/>'
    note = "<text:note><text:note-body><text:p>Foot</text:p></text:note-body></text:note>"
    body = f'<text:p>a<text:span text:style-name="S">{note}</text:span></text:p>'
    styles = f'<style:style style:name="S">{look}</style:style>'
    assert text_of(odf("text", body, styles)) == "a[^1]\n\n[^1]: Foot"


def test_a_slide_is_read_in_columns():
    frames = "".join(
        f'<draw:frame svg:x="{x}cm" svg:y="{y}mm" svg:width="4cm" svg:height="1cm">'
        f"<draw:text-box><text:p>{word}</text:p></draw:text-box></draw:frame>"
        for word, x, y in (("Yes", 0, 0), ("Van", 5, 20), ("No", 5, 0), ("Roof", 0, 20))
    )
    text = text_of(odf("presentation", f"<draw:page>{frames}</draw:page>"))
    assert text.split()[3:] == ["Yes", "Roof", "No", "Van"]
