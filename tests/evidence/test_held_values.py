"""Whether a quote holds a value."""

import random

import pytest

from filecontent.evidence.values import holds

HELD = {
    1284.5: [
        "Gesamt 1.284,50 €",
        "Total: $1,284.50.",
        "1 284,50 €",
        "1\u202f284,5",
        "CHF 1'284.50",
        "EUR1284.50",
        "Total,,,1284.5",
        "Bolts,2,1284.5,2569",
        "合計１，２８４．５０円",
        "١٢٨٤٫٥",
        "Total......1284.50",
    ],
    -36.5: ["(36.50)", "$(36.50)", "(€ 36,50)", "-$36.50", "−36.5", "36,50-", "EUR-36.50"],
    36.5: ["Total - 36.50", "20.00-36.50", "+36.50", "(net 36.50)", "Total -----36.50"],
    1284: ["1,284", "1.284", "1.284,-", "1,284 at 3.50", "1284²"],
    1.284: ["1,284", "1,284 kg zu 3,50"],
    12: ["12%", "VAT (12%)", "INV-12", "12x", "10-12"],
    0.12: ["12%", "12 per cent", ".12"],
    1200000: ["$1.2 million", "1,2 Mio. €", "12,00,000", "1.2 M"],
    2027: ["04.01.2027", "2027-01-04"],
    "1284.50": ["1.284,50"],
    "2027-01-04": [
        "Date: 4 January 2027.",
        "vom 04.01.2027 bis 31.01.2027",
        "04.01.2027-31.01.2027",
        "Jan. 4th, 2027",
        "01/04/27",
        "le 4 janvier 2027",
        "4 de enero de 2027",
        "2027年1月4日",
        "Date,2027-01-04 09:30:00",
        "2027-01-04T09:30",
    ],
    "2027-01-04T14:30:00Z": ["4 January 2027 at 2:30 pm", "14.30 Uhr am 4.1.2027"],
    "2027-01-04T00:00:00": ["4 Jan 2027"],
    "14:00:00": ["2 p.m.", "14h00", "12:00-14:00"],
    "Müller & Söhne": ["From: MÜLLER  &\nSÖHNE GmbH"],
    "DE89370400440532013000": ["IBAN DE89 3704 0044 0532 0130 00"],
    "O'Neil": ["O’Neil"],
    "東京": ["東京都"],
    "0042": ["No. INV-0042"],
}
NOT_HELD = {
    284.5: ["1,284.50", "1.284,50", "1 284,50", "284.51", "1284.5"],
    36.5: ["(36.50)", "-36.50", "- 136.50", "−€36.50", "€-36.50", "36.50-", "$ (36.50)"],
    -36.5: ["36.50", "20.00-36.50", "20.00 - 36.50"],
    1284: ["1,284 kg zu 3,50", "1,284.50", "12840"],
    1.284: ["1,284 at 3.50", "$1,284", "1,284,000"],
    125: ["0.125", "0,125", ".125"],
    4: ["04.01.2027", "2027-01-04", "4.5", "4:30", "1.4.7"],
    0.12: ["12"],
    "36.50": ["(36.50)", "136.50"],
    "2027-01-04": ["14 January 2027", "4 January 2026", "01.04.2027", "01/04/2027 to 30/04/2027"],
    "2020-01-04": ["4 January 2027", "04.01.2027", "4 January 20:15"],
    "2027-01-04T14:30:00": ["4 January 2027", "4 January 2027 2:30"],
    "02:30:00": ["2:30 pm", "12:30", "14:02:30"],
    "INV-104": ["INV-1042", "INV-104.2"],
    "0042": ["42", "10042"],
    "paid": ["unpaid"],
    "": ["anything"],
}


def pairs(table):
    return [(quote, value) for value, quotes in table.items() for quote in quotes]


@pytest.mark.parametrize(("quote", "value"), pairs(HELD))
def test_a_value_is_held_however_it_is_written(quote, value):
    assert holds(quote, value)


@pytest.mark.parametrize(("quote", "value"), pairs(NOT_HELD))
def test_another_value_is_not_held(quote, value):
    assert not holds(quote, value)


def test_booleans_and_nulls_are_never_held_and_lists_only_whole():
    assert not any(holds("1 true True None null", value) for value in (True, None, [], {}))
    assert holds("red, 3", ["Red", 3]) and not holds("red, 3", ["red", 4])


def test_any_quote_and_value_give_an_answer():
    chance = random.Random(0)
    values = [1, -0.5, float("nan"), 10**400, "2027-01-04", "10:30", "a1", "1"]
    for _ in range(2000):
        quote = "".join(chance.choices("0011239 .,'-−(€)%e+:/a²\n", k=chance.randrange(14)))
        assert holds(quote, chance.choice(values)) in (True, False)


def test_a_part_of_a_chinese_numeral_is_not_held():
    assert holds("共一万二千元", "一万二千元")
    assert not holds("共一万二千元", "二千元")


@pytest.mark.parametrize(
    ("quote", "right", "wrong"),
    [
        ("合計 ▲1,200円", -1200, 1200),
        ("合計 (1,200円)", -1200, 1200),
        ("合計 1万2000円", 12000, 2000),
        ("Total ¥1,284", 1284, 1.284),
        ("Balance 36.50 CR", -36.5, 36),
        ("Total €5m", 5_000_000, 5000),
        ("Total 1.5E+3", 1500, 3),
        ("Total -1,236.50", "-1,236.50", "1,236.50"),
        ("Total ($36.50)", "($36.50)", "$36.50"),
        ("No. INV-2026-0042", "2026-0042", "INV-2026"),
        ("No. RE1042A", "RE1042A", "RE1042"),
        ("03/04/2026-30/04/2026", "03/04/2026", "04/03/2026"),
        ("Date 03/04/2026", "03/04/2026", "04/03/2026"),
        ("No 12 March 24, 2026", "2026-03-24", "2024-03-12"),
        ("2026 年 3 月 4 日", "2026-03-04", "2026-04-03"),
        ("<Date>20260304</Date>", "2026-03-04", "2026-04-03"),
        ("Acme, Inc.\n1 High St\nLondon", "Acme Inc, 1 High St, London", "Acme Inc, 1 High Street"),
    ],
)
def test_only_the_value_as_an_accountant_reads_it_is_held(quote, right, wrong):
    assert holds(quote, right) and not holds(quote, wrong)
