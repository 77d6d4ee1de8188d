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

Repair = namedtuple("Repair", "job garage part hours cost")
Expense = namedtuple("Expense", "receipt day department category amount")
Shipment = namedtuple("Shipment", "number carrier city status weight days")

FOREMEN = {"Leeds": "Ingrid", "Bath": "Mateo", "York": "Yusuf", "Derby": "Priya"}
PARTS = ["Brakes", "Clutch", "Exhaust", "Gearbox", "Radiator"]
DEPARTMENTS = ["Sales", "Legal", "Research", "Support"]
CATEGORIES = ["Travel", "Meals", "Software", "Training"]
CARRIERS = ["Albatross", "Bluefin", "Caravel"]
CITIES = ["Lisbon", "Oslo", "Vienna", "Dublin", "Prague"]
STATUSES = ["delivered", "returned", "lost"]


def where(rows, **values):
    return [row for row in rows if all(getattr(row, key) == values[key] for key in values)]


def total(rows, column):
    return sum(getattr(row, column) for row in rows)


def repairs(path):
    """A workbook with a title above the header, a totals row, and a second sheet to join."""
    rng = random.Random(4)
    rows = [
        Repair(70_001 + n, rng.choice([*FOREMEN]), rng.choice(PARTS), rng.randint(1, 30), cost)
        for n, cost in enumerate(rng.sample(range(50, 60_000), 5000))
    ]
    book = openpyxl.Workbook(write_only=True)
    sheets = {
        "Foremen": [["Garage", "Foreman"], *FOREMEN.items()],
        "Jobs": [
            ["Repairs of the year"],
            [],
            ["Job", "Garage", "Part", "Hours", "Cost"],
            *rows,
            ["Total", None, None, total(rows, "hours"), total(rows, "cost")],
        ],
    }
    for name, lines in sheets.items():
        sheet = book.create_sheet(name)
        for line in lines:
            sheet.append(list(line))
    book.save(path)
    leeds, brakes = where(rows, garage="Leeds"), where(rows, part="Brakes")
    dearest = max(PARTS, key=lambda part: total(where(rows, part=part), "cost"))
    led = [row for row in rows if FOREMEN[row.garage] == "Priya"]
    return [
        Question("What is the total cost of all jobs?", total(rows, "cost")),
        Question("What is the total cost at the garage in Leeds?", total(leeds, "cost")),
        Question("How many hours were spent on the part Brakes?", total(brakes, "hours")),
        Question("How many jobs did the garage in York have?", len(where(rows, garage="York"))),
        Question("What is the highest cost of one job?", max(row.cost for row in rows)),
        Question("Which part has the highest total cost?", dearest, PARTS),
        Question("What is the cost of job 70015?", where(rows, job=70_015)[0].cost),
        Question("What is the cost of job 73456?", where(rows, job=73_456)[0].cost),
        Question("How many jobs took more than 25 hours?", sum(row.hours > 25 for row in rows)),
        Question(
            "What is the total cost at the garage whose foreman is Priya?", total(led, "cost")
        ),
    ]


def expenses(path):
    """A CSV as a German Excel saves it: semicolons, decimal commas, euro signs, days first."""
    rng = random.Random(2)
    rows = [
        Expense(
            f"R{n + 1:04}",
            date(2025, 1, 1) + timedelta(rng.randrange(365)),
            rng.choice(DEPARTMENTS),
            rng.choice(CATEGORIES),
            Decimal(cents) / 100,
        )
        for n, cents in enumerate(rng.sample(range(500, 250_000), 3000))
    ]
    lines = ["Receipt;Date;Department;Category;Amount"]
    for row in rows:
        amount = f"{row.amount:,.2f} €".translate(str.maketrans(",.", ".,"))
        lines.append(f"{row.receipt};{row.day:%d.%m.%Y};{row.department};{row.category};{amount}")
    path.write_text("\n".join(lines) + "\n", encoding="utf-8-sig", newline="\r\n")
    travel, legal = where(rows, category="Travel"), where(rows, department="Legal")
    meals = where(rows, department="Sales", category="Meals")
    march = [row for row in rows if row.day.month == 3]
    most = max(DEPARTMENTS, key=lambda name: total(where(rows, department=name), "amount"))
    return [
        Question("What is the total amount of all expenses?", total(rows, "amount")),
        Question("What is the total amount in the category Travel?", total(travel, "amount")),
        Question("How much did the Sales department spend on Meals?", total(meals, "amount")),
        Question("How many receipts does the Legal department have?", len(legal)),
        Question("What is the largest amount on one receipt?", max(row.amount for row in rows)),
        Question("Which department spent the most in total?", most, DEPARTMENTS),
        Question("What is the amount of receipt R0020?", where(rows, receipt="R0020")[0].amount),
        Question("What is the amount of receipt R2468?", where(rows, receipt="R2468")[0].amount),
        Question("How many receipts are over 2000 euros?", sum(r.amount > 2000 for r in rows)),
        Question("What is the total amount in March 2025?", total(march, "amount")),
    ]


def shipments(path):
    """A clean CSV."""
    rng = random.Random(3)
    rows = [
        Shipment(
            f"S{n + 1:05}",
            rng.choice(CARRIERS),
            rng.choice(CITIES),
            rng.choices(STATUSES, [90, 7, 3])[0],
            weight,
            rng.randint(1, 14),
        )
        for n, weight in enumerate(rng.sample(range(100, 30_000), 8000))
    ]
    lines = ["shipment,carrier,city,status,weight_kg,days", *(",".join(map(str, r)) for r in rows)]
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    oslo, bluefin = where(rows, city="Oslo"), where(rows, carrier="Bluefin")
    returned = where(rows, city="Vienna", status="returned")
    [(busiest, _)] = Counter(row.city for row in rows).most_common(1)
    early, late = where(rows, number="S00031")[0], where(rows, number="S06543")[0]
    return [
        Question("How many shipments are there?", len(rows)),
        Question("How many shipments were lost?", len(where(rows, status="lost"))),
        Question("What is the total weight of the shipments to Oslo?", total(oslo, "weight")),
        Question("What total weight did the carrier Bluefin take?", total(bluefin, "weight")),
        Question("What does the heaviest shipment to Oslo weigh?", max(r.weight for r in oslo)),
        Question("Which city has the most shipments?", busiest, CITIES),
        Question("What does shipment S00031 weigh?", early.weight),
        Question("What does shipment S06543 weigh?", late.weight),
        Question("How many shipments took more than 10 days?", sum(r.days > 10 for r in rows)),
        Question("How many shipments to Vienna were returned?", len(returned)),
    ]


TABLES = {"repairs.xlsx": repairs, "expenses.csv": expenses, "shipments.csv": shipments}
