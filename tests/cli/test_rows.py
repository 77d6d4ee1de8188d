import json
from datetime import date
from decimal import Decimal

from filecontent.cli.rows import print_csv, print_json, print_table

LONG = Decimal("12345678901234567890.10")


def test_a_table_aligns_wide_characters_and_numbers_and_shows_controls(capsys):
    print_table(["city", "n"], [("東京", -5), ("e\u0301", None), ("\x1b[H\na", Decimal("1.50"))])
    assert capsys.readouterr().out.splitlines() == [
        "city         n",
        "--------  ----",
        "東京        -5",
        "e\u0301         NULL",
        "\\x1b[H a  1.50",
    ]


def test_csv_keeps_formulas_text_and_numbers_exact(capsys):
    row = ("=1+1", "007", -3, Decimal("-0.00000001"), LONG, None, date(2026, 1, 2), 'a;"b"')
    print_csv(["@a"], [row])
    assert capsys.readouterr().out.splitlines() == [
        '"\'@a"',
        f'"\'=1+1","\'007",-3,-0.00000001,{LONG},"","2026-01-02","a;""b"""',
    ]


def test_json_is_exact_and_keeps_columns_with_one_name(capsys):
    print_json(["a", "a", "a_2", "b"], [(LONG, float("nan"), [True, None], {"k": "\x9b"})])
    out = capsys.readouterr().out
    (row,) = json.loads(out, parse_float=Decimal)
    assert row == {"a": LONG, "a_3": "nan", "a_2": [True, None], "b": {"k": "\x9b"}}
    assert out.isascii()
