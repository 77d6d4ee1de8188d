"""Prints documents whose tables are known, to score the reading of PDF layout.

    python benchmarks/printed.py SOURCES OUTPUT

SOURCES has wikitables.json and tatqa.json, which are lists of {"rows": ...}, and xquad-en.json, a
list of {"paragraph": ...}. OUTPUT gets dev/ and held_out/, each with PDFs and their tables.json.
They share no source table, and held_out/ has a producer and styles that dev/ lacks.
It needs Chromium, LibreOffice, pdflatex and reportlab.
"""

import json
import random
import re
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta
from pathlib import Path

import pypdfium2
from printers import CUT, PRINTERS, Table, narrowest

STYLES = ("grid", "rows", "zebra", "none", "booktabs")
# How many documents each producer prints, and the styles to choose from.
SETS = {
    "dev": ({"chromium": 40, "libreoffice": 40, "pdflatex": 40}, STYLES),
    "held_out": (
        {"chromium": 16, "libreoffice": 16, "pdflatex": 16, "reportlab": 32},
        (*STYLES, "columns", "frame", "banner"),
    ),
}
# What every producer can print with its standard fonts.
PRINTABLE = re.compile(r"[ -;=?-\[\]a-zÀ-ÏÑ-ÖØ-Ýß-ïñ-öø-ý]*")
PEOPLE = "Ada Okafor,Ben Lund,Carla Ruiz,Dev Patel,Eva Novak,Finn Walsh,Gia Conti,Hal Berg".split(
    ","
)
FIRMS = "Harbour Foods,Northgate Energy,Elm Street Garage,City Water,Birch & Sons".split(",")
GOODS = (
    "Copper pipe, 15 mm",
    "Site survey",
    "Replacement of the pump in the north basement, with parts and disposal of the old unit",
    "Delivery",
    "Annual service of two boilers, including the safety certificate",
    "Valve kit",
)
TASKS = (
    "Renew the lease",
    "Agree the wording of the new contract with both suppliers and send it for signature",
    "Book the audit",
    "Move the archive to the second floor before the builders arrive",
    "Order badges",
)


def day(n):
    return (date(2024, 3, 1) + timedelta(n)).strftime("%d %b %Y")


def invoice(rng):
    rows, total = [["Item", "Description", "Qty", "Unit price", "VAT", "Amount"]], 0
    for _ in range(rng.randint(2, 9)):
        count, price = rng.randint(1, 12), rng.randint(300, 90_000) / 100
        total += count * price
        start = [f"A-{rng.randint(100, 999)}", rng.choice(GOODS), str(count)]
        rows.append([*start, f"${price:,.2f}", rng.choice(("5%", "20%")), f"${count * price:,.2f}"])
    return [*rows, ["", "", "", "Total", "", f"${total:,.2f}"]], {}


def statement(rng):
    rows, balance = [["Date", "Details", "Paid out", "Paid in", "Balance"]], 9000
    for n in range(rng.choice((8, 20, 70))):
        change = rng.randint(-40_000, 25_000) / 100
        balance += change
        sides = [f"{-change:,.2f}", ""] if change < 0 else ["", f"{change:,.2f}"]
        details = f"{rng.choice(('Card payment', 'Transfer'))} {rng.choice(FIRMS)}"
        rows.append([day(n), details, *sides, f"{balance:,.2f}"])
    return rows, {}


def rota(rng):
    rows = [["", "Weekdays", "", "", "Weekend", ""], ["Name", "Mon", "Wed", "Fri", "Sat", "Sun"]]
    shifts = ("Early", "Late", "Night", "09:00-17:00", "On call", "")
    rows += [[name, *rng.choices(shifts, k=5)] for name in rng.sample(PEOPLE, rng.randint(4, 8))]
    return rows, {(0, 1): 3, (0, 4): 2}


def tasks(rng):
    rows, spans = [["Task", "Owner", "Due", "Status"]], {}
    for phase in ("Before the move", "First week", "Later")[: rng.randint(1, 3)]:
        spans[len(rows), 0] = 4
        rows.append([phase, "", "", ""])
        for task in rng.sample(TASKS, rng.randint(2, 4)):
            status = rng.choice(("Done", "Not started", "Waiting for a reply", ""))
            rows.append([task, rng.choice(PEOPLE), day(rng.randrange(90)), status])
    return rows, spans


def without_table(kind, rng, paragraphs):
    if kind == "columns":
        return [("columns", rng.sample(paragraphs, 5))]
    if kind == "chart":
        bars = [(str(year), rng.randint(20, 100)) for year in range(2017, 2017 + rng.randint(4, 7))]
        return [("text", rng.choice(paragraphs)), ("chart", bars), ("text", rng.choice(paragraphs))]
    if kind == "contents":
        titles = (" ".join(text.split()[:4]) for text in rng.sample(paragraphs, 12))
        return [("leader", (f"{n} {title}", str(n * 7))) for n, title in enumerate(titles, 1)]
    blocks = [("text", f"Employment of {rng.choice(PEOPLE)}")]
    for n, firm in enumerate(rng.sample(FIRMS, 4)):
        years = f"{2020 - 3 * n} - {2023 - 3 * n}"
        blocks += [("ends", (f"Manager, {firm}", years)), ("text", ". ".join(rng.sample(TASKS, 3)))]
    return blocks


def source_tables(path):
    for entry in json.loads(path.read_text("utf-8")):
        rows = [[" ".join(cell.split()) for cell in row] for row in entry["rows"]]
        rows = [row for row in rows if any(row)]
        text = "".join(map("".join, rows))
        is_even = len(set(map(len, rows))) == 1 and 2 < len(rows) < 70 and len(rows[0]) > 1
        if is_even and PRINTABLE.fullmatch(text) and sum(narrowest(rows, 10)) < 440:
            yield rows


def document(kind, rng, sources, paragraphs, styles):
    """The blocks of one document, and a word for its style."""
    blocks = [("heading", f"{rng.choice(FIRMS)}: papers for {day(rng.randrange(300))}")]
    if kind in ("cv", "chart", "columns", "contents"):
        return blocks + without_table(kind, rng, paragraphs), "notable"
    makers = {"invoice": invoice, "statement": statement, "rota": rota, "tasks": tasks}
    rows, spans = makers[kind](rng) if kind in makers else (sources[kind].pop(), {})
    style, size, padding = rng.choice(styles), rng.choice((8, 9, 10)), rng.choice((1, 2, 4))
    table = Table(rows, spans, style, size, padding, is_wide=rng.random() < 0.5)
    before, after = rng.sample(paragraphs, 2)
    return [*blocks, ("text", before), ("table", table), ("text", after)], style


def cut_apart(path, names, folder):
    whole, runs = pypdfium2.PdfDocument(path), [[]]
    for number, page in enumerate(whole):
        if CUT in page.get_textpage().get_text_bounded():
            runs.append([])
        else:
            runs[-1].append(number)
    for name, pages in zip(names, filter(None, runs), strict=True):
        part = pypdfium2.PdfDocument.new()
        part.import_pages(whole, pages)
        part.save(folder / f"{name}.pdf")


def main(source, output):
    rng = random.Random(1)
    texts = {entry["paragraph"] for entry in json.loads((source / "xquad-en.json").read_bytes())}
    paragraphs = sorted(text for text in texts if PRINTABLE.fullmatch(text) and len(text) < 900)
    sources = {
        kind: list(source_tables(source / f"{kind}.json")) for kind in ("wikitables", "tatqa")
    }
    kinds = "wikitables tatqa invoice cv wikitables statement tatqa chart".split()
    kinds += "rota wikitables tasks columns tatqa wikitables tatqa contents".split()
    documents, places = {producer: [] for producer in PRINTERS}, {p: [] for p in PRINTERS}
    for part, (counts, styles) in SETS.items():
        truth = {}
        for producer, count in counts.items():
            for n in range(count):
                kind = kinds[n % len(kinds)]
                blocks, style = document(kind, rng, sources, paragraphs, styles)
                name = f"{producer}-{n:02}-{kind}-{style}"
                truth[name] = [value.rows for block, value in blocks if block == "table"]
                documents[producer].append(blocks)
                places[producer].append(f"{part}/{name}")
        (output / part).mkdir(parents=True, exist_ok=True)
        (output / part / "tables.json").write_text(json.dumps(truth), "utf-8")
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor() as threads:
        jobs = {
            producer: threads.submit(printer, documents[producer], Path(scratch, f"{producer}.pdf"))
            for producer, printer in PRINTERS.items()
        }
        for producer, job in jobs.items():
            job.result()
            cut_apart(Path(scratch, f"{producer}.pdf"), places[producer], output)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
