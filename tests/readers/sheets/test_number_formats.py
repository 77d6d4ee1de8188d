import pytest

from filecontent.readers.sheets.number_formats import number_format, text_format

ACCOUNTING = '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)'


@pytest.mark.parametrize(
    ("code", "value", "field"),
    [
        ("0%", 0.07, "7%"),
        ("0.0%", -0.123456, "-12.3456%"),
        ('0"%"', 7, "7%"),
        ("General", 0.1 + 0.2, "0.3"),
        ("#,##0.00", 1234.5678, "1234.5678"),
        ("#,##0.00\\ [$€-407]", 1200, "1200 €"),
        (ACCOUNTING, -5.5, "-$5.5"),
        (ACCOUNTING, 0, "$0"),
        ('0.0,," M"', 2_512_345, "2.512345 M"),
        ("#,##0,", 2500, "2500 (shown as 2.5)"),
        ("00000", 1067, "01067"),
        ("[<=9999999]###-####;(###) ###-####", 2125550123, "(212) 555-0123"),
        ("[<=9999999]###-####;(###) ###-####", 5550123, "555-0123"),
        ('0" Dr";0" Cr"', -5, "-5 (shown as 5 Cr)"),
        ('"Yes";;"No"', 0, "0 (shown as No)"),
        (";;;", 5, "[hidden: 5]"),
        ("# ?/?", 1.5, "1.5"),
        ("0.00E+00", 1500, "1500"),
        ('General" a,b"', 2, '"2 a,b"'),
        ("mm:ss.0", 0.5, "12:00:00"),
    ],
)
def test_a_number_gains_what_its_format_says(code, value, field):
    assert number_format(code)(float(value)) == field


def test_a_text_gains_what_its_format_says():
    assert text_format('"No. "@')("7") == "No. 7"
    assert text_format(";;;")("x") == "[hidden: x]"
    assert text_format(ACCOUNTING) is None
