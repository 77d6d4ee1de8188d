"""The three tables of table_questions.py, from fixed seeds, with ten questions about each.

Each function saves its table and gives the questions, whose answers it works out in plain Python.
One lookup in each table is of an early row, which a model that sees only the first rows can find.
None of them played a part in wording the tools, so change the tables if you tune on these.
"""

import random
from collections import Counter, namedtuple
from datetime import date, timedelta
from decimal import Decimal

import openpyxl

Question = namedtuple("Question", "text answer rivals", defaults=[()])
"""The rivals of a name are all the names that could have been the answer."""

Delivery = namedtuple("Delivery", "ticket farm crop crates kilos")
Booking = namedtuple("Booking", "code day hotel channel price")
Call = namedtuple("Call", "code team topic outcome seconds transfers")

COUNTIES = {"Ashgrove": "Kent", "Millbrook": "Devon", "Oakridge": "Fife", "Thornby": "Essex"}
CROPS = ["Apples", "Cherries", "Pears", "Plums", "Quinces"]
HOTELS = ["Alpenhof", "Seeblick", "Krone", "Linde"]
CHANNELS = ["Phone", "Website", "Agency", "Reception"]
TEAMS = ["Amber", "Cobalt", "Jade"]
TOPICS = ["billing", "delivery", "password", "refund", "warranty"]
OUTCOMES = ["solved", "escalated", "dropped"]


def where(rows, **values):
    return [row for row in rows if all(getattr(row, key) == values[key] for key in values)]


def total(rows, column):
    return sum(getattr(row, column) for row in rows)


def harvest(path):
    """A workbook with a title above the header, a totals row, and a second sheet to join."""
    rng = random.Random(11)
    rows = [
        Delivery(40_001 + n, rng.choice([*COUNTIES]), rng.choice(CROPS), rng.randint(1, 60), kilos)
        for n, kilos in enumerate(rng.sample(range(80, 25_000), 6000))
    ]
    book = openpyxl.Workbook(write_only=True)
    sheets = {
        "Deliveries": [
            ["Fruit taken in this season"],
            [],
            ["Ticket", "Farm", "Crop", "Crates", "Kilos"],
            *rows,
            ["Total", None, None, total(rows, "crates"), total(rows, "kilos")],
        ],
        "Farms": [["Farm", "County"], *COUNTIES.items()],
    }
    for name, lines in sheets.items():
        sheet = book.create_sheet(name)
        for line in lines:
            sheet.append(list(line))
    book.save(path)
    oakridge, plums = where(rows, farm="Oakridge"), where(rows, crop="Plums")
    most = max(CROPS, key=lambda crop: total(where(rows, crop=crop), "kilos"))
    devon = [row for row in rows if COUNTIES[row.farm] == "Devon"]
    return [
        Question("How many kilos were delivered in all?", total(rows, "kilos")),
        Question("How many kilos did Oakridge deliver?", total(oakridge, "kilos")),
        Question("How many crates of plums came in?", total(plums, "crates")),
        Question("How many deliveries did Thornby make?", len(where(rows, farm="Thornby"))),
        Question("How many kilos did the heaviest delivery have?", max(r.kilos for r in rows)),
        Question("Of which crop were the most kilos delivered?", most, CROPS),
        Question("How many kilos are on ticket 40022?", where(rows, ticket=40_022)[0].kilos),
        Question("How many kilos are on ticket 44871?", where(rows, ticket=44_871)[0].kilos),
        Question("How many deliveries had fewer than 10 crates?", sum(r.crates < 10 for r in rows)),
        Question("How many kilos came from the county of Devon?", total(devon, "kilos")),
    ]


def bookings(path):
    """A CSV as a German Excel saves it: semicolons, decimal commas, euro signs, days first."""
    rng = random.Random(12)
    rows = [
        Booking(
            f"B{n + 1:04}",
            date(2026, 1, 1) + timedelta(rng.randrange(365)),
            rng.choice(HOTELS),
            rng.choice(CHANNELS),
            Decimal(cents) / 100,
        )
        for n, cents in enumerate(rng.sample(range(4000, 320_000), 4000))
    ]
    lines = ["Booking;Arrival;Hotel;Channel;Price"]
    for row in rows:
        price = f"{row.price:,.2f} €".translate(str.maketrans(",.", ".,"))
        lines.append(f"{row.code};{row.day:%d.%m.%Y};{row.hotel};{row.channel};{price}")
    path.write_text("\n".join(lines) + "\n", encoding="utf-8-sig", newline="\r\n")
    krone, agency = where(rows, hotel="Krone"), where(rows, channel="Agency")
    phoned = where(rows, hotel="Linde", channel="Phone")
    august = [row for row in rows if row.day.month == 8]
    most = max(HOTELS, key=lambda name: total(where(rows, hotel=name), "price"))
    return [
        Question("What do all the bookings add up to?", total(rows, "price")),
        Question("What is the total price of the bookings at the Krone?", total(krone, "price")),
        Question("How much did the Linde take in bookings by phone?", total(phoned, "price")),
        Question("How many bookings came through an agency?", len(agency)),
        Question("What is the price of the cheapest booking?", min(row.price for row in rows)),
        Question("Which hotel took the most money?", most, HOTELS),
        Question("What did booking B0017 cost?", where(rows, code="B0017")[0].price),
        Question("What did booking B3141 cost?", where(rows, code="B3141")[0].price),
        Question("How many bookings cost over 2500 euros?", sum(r.price > 2500 for r in rows)),
        Question("What is the total price of the arrivals in August?", total(august, "price")),
    ]


def calls(path):
    """A clean CSV."""
    rng = random.Random(13)
    rows = [
        Call(
            f"C{n + 1:05}",
            rng.choice(TEAMS),
            rng.choice(TOPICS),
            rng.choices(OUTCOMES, [80, 14, 6])[0],
            seconds,
            rng.randint(0, 5),
        )
        for n, seconds in enumerate(rng.sample(range(20, 9000), 7000))
    ]
    lines = ["call_id,team,topic,outcome,seconds,transfers", *(",".join(map(str, r)) for r in rows)]
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    refund, jade = where(rows, topic="refund"), where(rows, team="Jade")
    escalated = where(rows, topic="billing", outcome="escalated")
    [(commonest, _)] = Counter(row.topic for row in rows).most_common(1)
    early, late = where(rows, code="C00026")[0], where(rows, code="C05802")[0]
    return [
        Question("How many calls are listed?", len(rows)),
        Question("How many calls were dropped?", len(where(rows, outcome="dropped"))),
        Question("How many seconds were spent on refunds?", total(refund, "seconds")),
        Question("How many transfers did team Jade make in all?", total(jade, "transfers")),
        Question("How many seconds was Jade's longest call?", max(r.seconds for r in jade)),
        Question("Which topic has the most calls?", commonest, TOPICS),
        Question("How many seconds did call C00026 last?", early.seconds),
        Question("How many seconds did call C05802 last?", late.seconds),
        Question("How many calls had more than 3 transfers?", sum(r.transfers > 3 for r in rows)),
        Question("How many calls about billing were escalated?", len(escalated)),
    ]


TABLES = {"harvest.xlsx": harvest, "bookings.csv": bookings, "calls.csv": calls}
