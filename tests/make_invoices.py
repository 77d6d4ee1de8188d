"""Seeded invoices of several kinds, and what a model might claim of them."""

import io
import random
from datetime import date, timedelta
from typing import NamedTuple

from make_documents import saved, workbook

from filecontent import FileContent
from filecontent.evidence.model import Claim

KINDS = ("digital", "scanned", "rotated", "sheet")
_SELLERS = ("Harbour Tools Ltd", "Lindner Papier GmbH", "Atelier Morel", "Northgate Supplies")
_GOODS = ("Steel brackets", "Copy paper", "Oak shelves", "Cable ties", "Desk lamps", "Freight")
_STYLES = (  # the marks for groups and decimals, an amount, a negative one, a date
    (",.", "${}", "({})", "%B %d, %Y"),
    (".,", "{} €", "-{}", "%d.%m.%Y"),
    (",.", "£{}", "-{}", "%d %b %Y"),
    (" ,", "{} EUR", "-{}", "%d/%m/%Y"),
)


class Invoice(NamedTuple):
    file: FileContent
    claims: list[Claim]
    """The true ones, quoted as a model would see the file."""


def invoice(kind, seed):
    """Its figures depend on the seed alone. A "rotated" one is a scan on its side or its head."""
    facts, style = _facts(seed), _STYLES[seed % len(_STYLES)]
    if kind == "sheet":
        data, name, claims = _sheet(facts), "invoice.xlsx", _claims(facts, _stored, ",")
    else:
        data, name = _pdf(facts, style), "invoice.pdf"
        claims = _claims(facts, lambda value: _printed(value, style), " ")
    if kind in ("scanned", "rotated"):
        data = _scan(data, seed, (90, 180, 270)[seed % 3] if kind == "rotated" else 0)
    return Invoice(FileContent.from_bytes(data, filename=name), claims)


def invented(kind, seed):
    """Claims in the same style, of another invoice."""
    style, facts = _STYLES[seed % len(_STYLES)], _facts(f"not {seed}")
    if kind == "sheet":
        return _claims(facts, _stored, ",")
    return _claims(facts, lambda value: _printed(value, style), " ")


def misquoted(claim, chance):
    """With one digit of its quote changed."""
    at = chance.choice([at for at, one in enumerate(claim.quote) if one.isdigit()])
    digit = chance.choice("123456789".replace(claim.quote[at], ""))
    return claim._replace(quote=claim.quote[:at] + digit + claim.quote[at + 1 :])


def _facts(seed):
    """The seller, and rows of the page, each with the field of every cell that has one."""
    chance = random.Random(seed)
    rows = [
        [("Invoice number", None), (f"INV-{chance.randrange(10000, 99999)}", "number")],
        [("Date", None), (date(2024, 1, 1) + timedelta(chance.randrange(1000)), "date")],
        [(title, None) for title in ("Item", "Quantity", "Price", "Amount")],
    ]
    total = 0
    for at, goods in enumerate(chance.sample(_GOODS, 3)):
        count, cents = chance.randrange(2, 40), chance.randrange(150, 60000)
        total += count * cents
        amount = (count * cents / 100, f"amount_{at}")
        rows.append([(goods, None), (count, f"quantity_{at}"), (cents / 100, None), amount])
    discount = chance.randrange(100, total // 5)
    rows.append([("Discount", None), (-discount / 100, "discount")])
    rows.append([("Total due", None), ((total - discount) / 100, "total")])
    return chance.choice(_SELLERS), rows


def _claims(facts, spell, gap):
    return [
        Claim(
            gap.join(spell(cell) for cell, _ in row),
            field,
            value.isoformat() if isinstance(value, date) else value,
        )
        for row in facts[1]
        for value, field in row
        if field
    ]


def _printed(value, style):
    marks, amount, negative, day = style
    if isinstance(value, float):
        text = amount.format(f"{abs(value):,.2f}".translate(str.maketrans(",.", marks)))
        return negative.format(text) if value < 0 else text
    return value.strftime(day) if isinstance(value, date) else str(value)


def _stored(value):
    if isinstance(value, float):
        return f"{'-' * (value < 0)}${str(abs(value)).removesuffix('.0')}"
    return str(value)


def _sheet(facts):
    book = workbook([[facts[0]], *([cell for cell, _ in row] for row in facts[1])])
    for row in book.active:
        for cell in row:
            if isinstance(cell.value, float):
                cell.number_format = '"$"#,##0.00;("$"#,##0.00)'
    return saved(book)


def _pdf(facts, style):
    from reportlab.pdfgen.canvas import Canvas

    buffer = io.BytesIO()
    page = Canvas(buffer, pagesize=(595, 420), invariant=True)
    page.setFont("Helvetica-Bold", 18)
    page.drawString(50, 365, facts[0])
    page.setFont("Helvetica", 11)
    for at, row in enumerate(facts[1]):
        y = 325 - 22 * at - 20 * (at > 1)
        label, *cells = (_printed(cell, style) for cell, _ in row)
        page.drawString(50, y, label)
        for x, cell in zip([260] if at < 2 else [300, 420, 545][-len(cells) :], cells, strict=True):
            page.drawRightString(x, y, cell)
    page.save()
    return buffer.getvalue()


def _scan(pdf, seed, turn):
    """At 150 dpi, askew by up to a degree, as a JPEG in a PDF."""
    import pypdfium2
    from PIL import Image

    with pypdfium2.PdfDocument(pdf) as document:
        image = document[0].render(150 / 72).to_pil().convert("L")
    angle = turn + random.Random(seed).uniform(-1, 1)
    image = image.rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor=255)
    buffer = io.BytesIO()
    image.save(buffer, "PDF", resolution=150, quality=60)
    return buffer.getvalue()
