import pytest
from make_documents import dot, reading_of, text_of


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (r"caf\'e9 \{x\}\par next", "café {x}\n\nnext"),
        (r"{\fonttbl{\f1\fcharset129 Gulim;}}\f1\'c7\'d1\'b1\'db", "한글"),
        (r"\uc1\u-10179?\u-8704?\u233\'e9!", "😀é!"),
        (
            r"\intbl a\cell b\cell\row\intbl\cell d\cell\row\pard z",
            "| a | b |\n|---|---|\n| | d |\n\nz",
        ),
        (r"a{\*\odd{x{\}y}}\bin2 }}z}b{\*\odd\\}c", "abc"),
        ("\\b\\parsed Har\r\nbour\\fs24\r\n\\par\\ul 2", "Harbour\n\n2"),
        (r"{\fonttbl\f0\fnil A\*\falt B;\f1\fcharset204 C;}\f1\'e4\'e0", "да"),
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


def test_a_stray_closing_brace_costs_no_words():
    assert text_of(rb"{\rtf1 first}\par second}") == "first\n\nsecond"


def test_what_trails_the_end_is_no_text():
    assert text_of(b"{\\rtf1 first}\r\n\0junk") == "first"


def test_an_unknown_code_page_is_reported():
    reading = reading_of(rb"{\rtf1\ansicpg99 caf\'e9}")
    assert reading.parts[0].startswith("caf") and "encoding" in reading.lost[0]


def test_a_table_in_a_table_keeps_both_grids():
    data = (
        rb"{\rtf1\intbl A\cell\itap2 x\nestcell y\nestcell{\*\nesttableprops\nestrow}"
        rb"\pard\intbl\cell\row\pard}"
    )
    assert text_of(data) == (
        "| A | [cell 1, below] |\n|---|---|\n\n[Cell 1]\n| x | y |\n|---|---|\n[End of cell 1]"
    )


@pytest.mark.parametrize(
    "amount",
    [
        rb"{\b0\*\cs7 900 pounds}",
        rb"{\*\cs7\b0 900 pounds}",
        rb"\*\cs7 900 pounds",
        rb"{900 \*\unheard1 pounds}",
        rb"{\b0\*\unheard 900 pounds}",
        rb"{{\b 900} \*\unheard pounds}",
        rb"{\*\f0 900 pounds}",
        rb"{\field{\*\fldinst REF a}{\*\fldrslt 900 pounds}}",
        rb"{\*\unheard no text}900 pounds",
        b"{\r\n\\*\r\n\\unheard no text}900 pounds",
        rb"{\b0\*\bkmkstart name}900 pounds",
    ],
)
def test_a_star_hides_only_a_group_that_is_no_text(amount):
    assert text_of(rb"{\rtf1 Pay %s today.}" % amount) == "Pay 900 pounds today."
