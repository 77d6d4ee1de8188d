"""A long sheet is read by columns, and must say what it would say cell by cell."""

import random

import pytest
from make_documents import reading_of, saved, unzipped, workbook, zipped
from openpyxl.styles import Font

from filecontent.data.blob import Blob
from filecontent.data.payload import Payload
from filecontent.document.addresses import address
from filecontent.document.markdown import write
from filecontent.errors import LimitError
from filecontent.readers.budget import Budget
from filecontent.readers.sheets import cell_xml, xlsx
from filecontent.readers.sheets.zipped import read

FORMATS = ["0.0%", "yyyy-mm-dd", '"$"#,##0.00;("$"#,##0.00)', "000-000", '"No. "@']
ODD_NUMBERS = ["0", "-0", "007", "1.50", "0.00001", "1E-3", "0.30000000000000004", "1e22", "nan"]
KINDS = [
    lambda rng: f"><v>{rng.randrange(10 ** rng.randrange(1, 15))}</v></c>",
    lambda rng: f"><v>{rng.randrange(10**18)}</v></c>",
    lambda rng: f' t="n"><v>{rng.uniform(-1, 1) * 10 ** rng.randrange(-8, 18):.17g}</v></c>',
    lambda rng: f"><v>{rng.choice(ODD_NUMBERS)}</v></c>",
    lambda rng: f"><v>{rng.choice(['1', 'a,b'])}</v></c>",
    *(
        lambda rng, s=s: f' s="{s}"><v>{rng.choice([rng.uniform(-1, 1), 45351, "x", 0])}</v></c>'
        for s in range(1, 7)
    ),
    lambda rng: f' s="1"><v>{rng.choice([rng.uniform(-1, 1), *ODD_NUMBERS])}</v></c>',
    lambda rng: f' t="s"><v>{rng.randrange(3)}</v></c>',
    lambda rng: f' s="6" t="s"><v>{rng.randrange(3)}</v></c>',
    lambda rng: f' t="b"><v>{rng.randrange(2)}</v></c>',
    lambda rng: ' t="inlineStr"><is><t>plain</t></is></c>',
    lambda rng: ' s="5" t="inlineStr"><is><t xml:space="preserve"> a&amp;b,</t></is></c>',
    lambda rng: ' t="inlineStr"><is><r><t>a</t></r><r><t>_x000A_b</t></r></is></c>',
    lambda rng: f"><f>A1</f><v>{rng.randrange(3)}</v></c>",
    lambda rng: rng.choice(['><f si="0">A1</f><v/></c>', '><f si="0"/><v></v></c>']),
    lambda rng: ' s="2"/>',
    lambda rng: "><v>1</v></c >",
]


def long_sheet(width, is_calculated=True):
    """Each column keeps to a kind, but for the last ones. A row near the end is wider."""
    rng, rows = random.Random(width), []
    for row in range(50_000 // width):
        cells = [
            f'<c r="{address(2 * row, at)}"{(KINDS[at:] or [rng.choice(KINDS)])[0](rng)}'
            for at in range(width + (row == 40_000 // width))
            if at % 2 or rng.random() < 0.8
        ]
        hidden = ' hidden="1"' * (row % 7 == 0)
        rows.append(f'<row r="{2 * row + 1}"{hidden}>{"".join(cells) * (row % 11 > 0)}</row>')
    book = workbook([[1] * 6])
    for cell, code in zip(book.active[1], FORMATS, strict=False):
        cell.number_format = code
    book.active["F1"].font = Font(strike=True)
    book.calculation.fullCalcOnLoad = not is_calculated
    parts = unzipped(saved(book))
    parts["xl/sharedStrings.xml"] = "<sst><si><t>a</t></si><si><t>b,</t></si><si/></sst>"
    parts["xl/worksheets/sheet1.xml"] = (
        f"<worksheet><sheetData>{''.join(rows)}</sheetData>"
        '<mergeCell ref="B3001:B3009"/></worksheet>'
    )
    return zipped(parts)


@pytest.mark.parametrize(("width", "is_calculated"), [(2, True), (24, False), (110, True)])
def test_columns_say_what_cells_would(width, is_calculated, monkeypatch):
    def watched(*arguments, **options):
        found.append(cell_xml.columns_of(*arguments, **options))
        return found[-1]

    blob, found = Blob.of(Payload(long_sheet(width, is_calculated)), "a.xlsx"), []
    monkeypatch.setattr(xlsx, "_ROWS_TO_REPAY_A_PATTERN", 1)
    monkeypatch.setattr(xlsx, "columns_of", watched)
    by_columns = write(read(blob, Budget()))
    assert sum(map(bool, found)) > 2
    monkeypatch.setattr(xlsx, "columns_of", lambda *_, **__: None)
    by_cells = write(read(blob, Budget()))
    assert "\n".join(by_columns.parts) == "\n".join(by_cells.parts)


def test_columns_count_towards_the_limit_on_text(monkeypatch):
    monkeypatch.setattr("filecontent.limits.MAX_CHARACTERS", 0)
    rows = (
        f'<row r="{n}"><c r="A{n}" t="s"><v>{int(n > 9000)}</v></c></row>' for n in range(1, 30_000)
    )
    parts = unzipped(saved(workbook([[1]])))
    parts["xl/sharedStrings.xml"] = f"<sst><si><t>a</t></si><si><t>{'x' * 32_000}</t></si></sst>"
    parts["xl/worksheets/sheet1.xml"] = f"<worksheet>{''.join(rows)}</worksheet>"
    with pytest.raises(LimitError, match="MAX_CHARACTERS"):
        reading_of(zipped(parts))
