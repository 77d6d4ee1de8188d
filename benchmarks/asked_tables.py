"""The three tables of table_questions.py, from fixed seeds, with ten questions about each.

Each function saves its table and gives the questions, whose answers it works out in plain Python.
One lookup in each table is of an early row, which a model that sees only the first rows can find.
"""

import random
from collections import Counter, namedtuple
from datetime import date, timedelta
from decimal import Decimal

import openpyxl

Question = namedtuple("Question", "text answer rivals", defaults=[()])
"""The rivals of a name are all the names that could have been the answer."""

Order = namedtuple("Order", "number region product units amount")
Expense = namedtuple("Expense", "receipt day department category amount")
Shipment = namedtuple("Shipment", "number carrier city status weight days")

MANAGERS = {"North": "Ingrid", "South": "Mateo", "East": "Yusuf", "West": "Priya"}
PRODUCTS = ["Lamp", "Chair", "Desk", "Shelf", "Mirror"]
DEPARTMENTS = ["Sales", "Legal", "Research", "Support"]
CATEGORIES = ["Travel", "Meals", "Software", "Training"]
CARRIERS = ["Albatross", "Bluefin", "Caravel"]
CITIES = ["Lisbon", "Oslo", "Vienna", "Dublin", "Prague"]
STATUSES = ["delivered", "returned", "lost"]


def where(rows, **values):
    return [row for row in rows if all(getattr(row, key) == values[key] for key in values)]


def total(rows, column):
    return sum(getattr(row, column) for row in rows)


def orders(path):
    """A workbook with a title above the header, a totals row, and a second sheet to join."""
    rng = random.Random(1)
    rows = [
        Order(10_001 + n, rng.choice([*MANAGERS]), rng.choice(PRODUCTS), rng.randint(1, 40), amount)
        for n, amount in enumerate(rng.sample(range(100, 90_000), 5000))
    ]
    book = openpyxl.Workbook(write_only=True)
    sheets = {
        "Managers": [["Region", "Manager"], *MANAGERS.items()],
        "Orders": [
            ["Orders of the year"],
            [],
            ["Order", "Region", "Product", "Units", "Amount"],
            *rows,
            ["Total", None, None, total(rows, "units"), total(rows, "amount")],
        ],
    }
    for name, lines in sheets.items():
        sheet = book.create_sheet(name)
        for line in lines:
            sheet.append(list(line))
    book.save(path)
    north, desks = where(rows, region="North"), where(rows, product="Desk")
    best = max(PRODUCTS, key=lambda product: total(where(rows, product=product), "amount"))
    managed = [row for row in rows if MANAGERS[row.region] == "Priya"]
    return [
        Question("What is the total amount of all orders?", total(rows, "amount")),
        Question("What is the total amount in the North region?", total(north, "amount")),
        Question("How many units of the product Desk were ordered?", total(desks, "units")),
        Question("How many orders are there in the East region?", len(where(rows, region="East"))),
        Question("What is the largest amount of one order?", max(row.amount for row in rows)),
        Question("Which product has the highest total amount?", best, PRODUCTS),
        Question("What is the amount of order 10012?", where(rows, number=10_012)[0].amount),
        Question("What is the amount of order 13777?", where(rows, number=13_777)[0].amount),
        Question("How many orders have more than 35 units?", sum(r.units > 35 for r in rows)),
        Question(
            "What is the total amount in the region whose manager is Priya?",
            total(managed, "amount"),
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


TABLES = {"orders.xlsx": orders, "expenses.csv": expenses, "shipments.csv": shipments}
