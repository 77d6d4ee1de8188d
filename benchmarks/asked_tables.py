"""The three tables of table_questions.py, from fixed seeds, with ten questions about each.

Each function saves its table and gives the questions, whose answers it works out in plain Python.
One lookup in each table is of an early row, which a model that sees only the first rows can find.
They led to the hint about a full stop after a query, so a new score needs new tables.
"""

import random
from collections import Counter, namedtuple
from datetime import date, timedelta
from decimal import Decimal

import openpyxl

Question = namedtuple("Question", "text answer rivals", defaults=[()])
"""The rivals of a name are all the names that could have been the answer."""

Print = namedtuple("Print", "job press paper plates copies")
Fill = namedtuple("Fill", "receipt day van station cost")
Ride = namedtuple("Ride", "code dock bike plan metres stops")

TOWNS = {"Atlas": "Leeds", "Beacon": "Bath", "Comet": "York", "Dynamo": "Hull"}
PAPERS = ["Gloss", "Kraft", "Linen", "Matte", "Vellum"]
VANS = ["Adler", "Biber", "Dachs", "Falke"]
STATIONS = ["Aral", "Esso", "Shell", "Avia"]
DOCKS = ["Castle", "Library", "Market", "Museum", "Stadium"]
BIKES = ["cargo", "classic", "electric"]
PLANS = ["annual", "monthly", "single"]


def where(rows, **values):
    return [row for row in rows if all(getattr(row, key) == values[key] for key in values)]


def total(rows, column):
    return sum(getattr(row, column) for row in rows)


def printing(path):
    """A workbook with a title above the header, a totals row, and a second sheet to join."""
    rng = random.Random(21)
    rows = [
        Print(70_001 + n, rng.choice([*TOWNS]), rng.choice(PAPERS), rng.randint(1, 48), copies)
        for n, copies in enumerate(rng.sample(range(100, 30_000), 6000))
    ]
    book = openpyxl.Workbook(write_only=True)
    sheets = {
        "Jobs": [
            ["What we printed this year"],
            [],
            ["Job", "Press", "Paper", "Plates", "Copies"],
            *rows,
            ["Total", None, None, total(rows, "plates"), total(rows, "copies")],
        ],
        "Presses": [["Press", "Town"], *TOWNS.items()],
    }
    for name, lines in sheets.items():
        sheet = book.create_sheet(name)
        for line in lines:
            sheet.append(list(line))
    book.save(path)
    comet, kraft = where(rows, press="Comet"), where(rows, paper="Kraft")
    most = max(PAPERS, key=lambda paper: total(where(rows, paper=paper), "copies"))
    bath = [row for row in rows if TOWNS[row.press] == "Bath"]
    return [
        Question("How many copies were printed in all?", total(rows, "copies")),
        Question("How many copies did the Comet press print?", total(comet, "copies")),
        Question("How many plates were used on Kraft paper?", total(kraft, "plates")),
        Question("How many jobs ran on the Dynamo press?", len(where(rows, press="Dynamo"))),
        Question("How many copies did the largest job have?", max(r.copies for r in rows)),
        Question("On which paper were the most copies printed?", most, PAPERS),
        Question("How many copies did job 70019 have?", where(rows, job=70_019)[0].copies),
        Question("How many copies did job 74356 have?", where(rows, job=74_356)[0].copies),
        Question("How many jobs needed fewer than 8 plates?", sum(r.plates < 8 for r in rows)),
        Question("How many copies were printed in the town of Bath?", total(bath, "copies")),
    ]


def fuel(path):
    """A CSV as a German Excel saves it: semicolons, decimal commas, euro signs, days first."""
    rng = random.Random(22)
    rows = [
        Fill(
            f"F{n + 1:04}",
            date(2026, 1, 1) + timedelta(rng.randrange(365)),
            rng.choice(VANS),
            rng.choice(STATIONS),
            Decimal(cents) / 100,
        )
        for n, cents in enumerate(rng.sample(range(1500, 140_000), 4000))
    ]
    lines = ["Receipt;Date;Van;Station;Cost"]
    for row in rows:
        cost = f"{row.cost:,.2f} €".translate(str.maketrans(",.", ".,"))
        lines.append(f"{row.receipt};{row.day:%d.%m.%Y};{row.van};{row.station};{cost}")
    path.write_text("\n".join(lines) + "\n", encoding="utf-8-sig", newline="\r\n")
    dachs, esso = where(rows, van="Dachs"), where(rows, station="Esso")
    both = where(rows, van="Falke", station="Aral")
    march = [row for row in rows if row.day.month == 3]
    most = max(VANS, key=lambda name: total(where(rows, van=name), "cost"))
    return [
        Question("What do all the receipts add up to?", total(rows, "cost")),
        Question("What is the total cost of fuel for the van Dachs?", total(dachs, "cost")),
        Question("How much was spent on the van Falke at Aral?", total(both, "cost")),
        Question("How many receipts are from Esso?", len(esso)),
        Question("What is the cost on the smallest receipt?", min(row.cost for row in rows)),
        Question("Which van cost the most in all?", most, VANS),
        Question("What is the cost on receipt F0021?", where(rows, receipt="F0021")[0].cost),
        Question("What is the cost on receipt F2718?", where(rows, receipt="F2718")[0].cost),
        Question("How many receipts are for over 1200 euros?", sum(r.cost > 1200 for r in rows)),
        Question("What was the total cost in March?", total(march, "cost")),
    ]


def rides(path):
    """A clean CSV."""
    rng = random.Random(23)
    rows = [
        Ride(
            f"R{n + 1:05}",
            rng.choice(DOCKS),
            rng.choice(BIKES),
            rng.choices(PLANS, [70, 20, 10])[0],
            metres,
            rng.randint(0, 6),
        )
        for n, metres in enumerate(rng.sample(range(200, 18_000), 7000))
    ]
    lines = ["ride_id,dock,bike,plan,metres,stops", *(",".join(map(str, row)) for row in rows)]
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    cargo, museum = where(rows, bike="cargo"), where(rows, dock="Museum")
    both = where(rows, bike="electric", plan="monthly")
    [(commonest, _)] = Counter(row.dock for row in rows).most_common(1)
    early, late = where(rows, code="R00024")[0], where(rows, code="R06113")[0]
    return [
        Question("How many rides are listed?", len(rows)),
        Question("How many rides were on the single plan?", len(where(rows, plan="single"))),
        Question("How many metres were ridden on cargo bikes?", total(cargo, "metres")),
        Question("How many stops did rides from the Museum make in all?", total(museum, "stops")),
        Question("How many metres was the longest cargo ride?", max(r.metres for r in cargo)),
        Question("Which dock has the most rides?", commonest, DOCKS),
        Question("How many metres was ride R00024?", early.metres),
        Question("How many metres was ride R06113?", late.metres),
        Question("How many rides had more than 4 stops?", sum(r.stops > 4 for r in rows)),
        Question("How many rides on electric bikes were on the monthly plan?", len(both)),
    ]


TABLES = {"printing.xlsx": printing, "fuel.csv": fuel, "rides.csv": rides}
