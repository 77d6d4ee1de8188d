"""What a page shows is read alike from every format of running text."""

import struct

import pytest
from make_documents import doc, dot, epub, odf, raw_docx, reading_of, text_of

from filecontent.errors import UnsupportedFileError
from filecontent.readers.word import doc_95


@pytest.mark.parametrize(
    ("page", "shown"),
    [
        ('<b style="text-decoration: red line-through">80</b> 45', "~~80~~ 45"),
        ("<style>p .a{text-decoration:line-through}</style><p><b class=a>8</b>4", "~~8~~4"),
        (
            "<style>.a .a b,.a i,p>u{display:none}</style><p class=a><b>1</b><i>2</i>"
            "<span class=a> <b>3</b><u>4</u></span><u>5</u></p><i>6</i>",
            "1[hidden: 2] [hidden: 3]4[hidden: 5]\n\n6",
        ),
        ("<style>#b{display:block}.a{display:none}</style><p class=a id=b>x", "x"),
        (
            "<style>.a{display:none!important}</style><p class=a style=display:block>x",
            "[hidden: x]",
        ),
        ("<style>@media print{p{display:none}}</style><p>x", "x"),
        ("<style>p{display:none}@media (min-width:9px){p{display:block}}</style><p>x", "x"),
        ("<style>.n{vertical-align:super}</style>$250<i class=n>3</i>", "$250³"),
        ("250<sup>ab</sup> 2<sup>nd</sup> 2<sup>1.5</sup>", "250^(ab) 2nd 2^(1.5)"),
        ("<p hidden>x</p><input type=checkbox hidden checked>y", "[hidden: x]\n\n☒ y"),
        ("<font face='Wingdings 2'>R£</font>R", "☑☐R"),
        (
            "<ol type=a start=2><li>x<ol style='list-style:upper-roman'><li value=4>y",
            "b. x\n  IV. y",
        ),
        ("<ol reversed><li>x<li>y</ol>", "2. x\n1. y"),
    ],
)
def test_html(page, shown):
    assert text_of(f"<meta charset=utf-8>{page}".encode(), "a.html") == shown


def test_a_long_merged_cell_is_not_repeated():
    page = f"<table><tr><td>a<td rowspan=2>{'long ' * 30}<tr><td>b</table>"
    assert text_of(page.encode(), "a.html").endswith("| b | (same as above) |")


def test_a_books_style_sheet():
    chapter = '<link rel="stylesheet" href="../s.css"/><p>10<span class="up">5</span></p>'
    book = epub(chapter, files={"b/s.css": ".up {vertical-align: super}"})
    assert "10⁵" in text_of(book, "a.epub")


def test_docx_styles_are_inherited_and_overridden():
    styles = (
        '<w:style w:styleId="Old"><w:rPr><w:strike/></w:rPr></w:style>'
        '<w:style w:styleId="Older"><w:basedOn w:val="Old"/></w:style>'
        '<w:style w:styleId="Up"><w:rPr><w:vertAlign w:val="superscript"/></w:rPr></w:style>'
    )
    body = (
        '<w:p><w:pPr><w:pStyle w:val="Older"/></w:pPr><w:r><w:t>9</w:t></w:r>'
        '<w:r><w:rPr><w:strike w:val="0"/></w:rPr><w:t>6</w:t></w:r></w:p>'
        '<w:p><w:r><w:t>10</w:t></w:r><w:r><w:rPr><w:rStyle w:val="Up"/></w:rPr><w:t>5</w:t></w:r>'
        '<w:r><w:rPr><w:rFonts w:ascii="Wingdings 2"/></w:rPr><w:t>R</w:t></w:r></w:p>'
    )
    assert text_of(raw_docx(body, styles=styles), "a.docx") == "~~9~~6\n\n10⁵☑"


def test_odt_styles_and_markers():
    styles = (
        '<style:style style:name="A"><style:text-properties text:display="none"/></style:style>'
        '<style:style style:name="B" style:parent-style-name="A"/>'
        '<text:list-style style:name="L"><text:list-level-style-number text:level="1"'
        ' style:num-format="i" style:num-prefix="(" style:num-suffix=")" text:start-value="4"/>'
        "</text:list-style>"
    )
    body = (
        '<text:list text:style-name="L"><text:list-item><text:p>a'
        '<text:span text:style-name="B">b</text:span></text:p></text:list-item></text:list>'
    )
    assert text_of(odf("text", body, styles), "a.odt") == "(iv) a[hidden: b]"


def test_activex_controls_are_reported():
    body = "<w:p><w:r><w:object><w:control/></w:object><w:t>yes</w:t></w:r></w:p>"
    assert "ActiveX" in reading_of(raw_docx(body), "a.docx").lost[0]


def test_wordperfect_4_is_not_called_damaged():
    with pytest.raises(UnsupportedFileError, match="WordPerfect"):
        reading_of(b"\xcb\n\1\0\1\xcb\xc0\nJ\tJ\xc0Dear\0", "a.doc")


def test_doc_text_moved_off_its_line():
    assert text_of(doc((b"", "10", ("5", b"\x45\x48\x08\x00"), "\r")), "a.doc") == "10⁵"


@pytest.mark.parametrize(
    ("body", "shown"),
    [
        (r"10{\up6 5} {\v x}", "10⁵ [hidden: x]"),
        (r"{\fonttbl{\f1\fnil Wingdings;}}{\f1\'fe\'a8}", "☑☐"),
        (r"{\field{\*\fldinst FORMCHECKBOX{\*\formfield{\fftype1\ffres1}}}{\fldrslt}}a", "☒a"),
        (r'{\field{\*\fldinst SYMBOL 254 \\f "Wingdings"}{\fldrslt}}a', "☑a"),
        (r"{\field{\*\fldinst HYPERLINK http://a.example}}", "<http://a.example>"),
        (
            r"\trowd\cellx1\clvmgf\cellx2\intbl a\cell n\cell\row"
            r"\trowd\cellx1\clvmrg\cellx2\intbl b\cell\cell\row",
            "| a | n |\n|---|---|\n| b | n |",
        ),
    ],
)
def test_rtf(body, shown):
    assert text_of(rf"{{\rtf1 {body}}}".encode(), "a.rtf") == shown


def test_a_file_embedded_in_rtf_is_read_and_its_icon_is_no_scan():
    def sized(data):
        return struct.pack("<I", len(data)) + data

    package = b"\2\0a.txt\0a.txt\0\0\0\3\0" + sized(b"a.txt\0") + sized(b"words")
    stored = bytes(8) + sized(b"Package\0") + bytes(8) + sized(package)
    body = rf"{{\object{{\*\objdata {stored.hex()}}}{{\result{{\pict\pngblip {dot().hex()}}}}}}}"
    reading = reading_of(rf"{{\rtf1 {body}}}".encode(), "a.rtf")
    assert reading.parts[0].payload.data == b"words"
    assert reading.figures
    assert not reading.pages


@pytest.mark.parametrize(
    ("text", "stored_in", "page"), [("балла", 1251, 1251), ("été", 1252, None)]
)
def test_word_95_takes_a_fonts_code_page_if_its_text_bears_it_out(text, stored_in, page):
    main = bytearray(0x100) + b"\0\0\5\0\0\0\xcc\0" + text.encode(f"cp{stored_in}")
    struct.pack_into("<II", main, 0x18, 0x108, len(main))
    struct.pack_into("<II", main, 0xD0, 0x100, 8)
    assert doc_95.code_page(bytes(main), None, []) == page
    assert doc_95.recoded([main[0x108:].decode("cp1252")], stored_in) == [text]
