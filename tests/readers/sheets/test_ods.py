from make_documents import (
    odf,
    reading_of,
    text_of,
)


def test_an_opendocument_sheet():
    def cell(settings, shown=""):
        content = shown and f"<text:p>{shown}</text:p>"
        return f"<table:table-cell {settings}>{content}</table:table-cell>"

    first = [
        cell('office:value="0.333333333333333" table:number-columns-repeated="2"', "0.33"),
        cell('office:date-value="2024-02-29"', "29/02/24"),
        cell('office:time-value="PT30H15M00S"', "06:15"),
        cell('office:value="0"', "#DIV/0!"),
        cell('table:formula="of:=[.A1]"'),
    ]
    blanks = cell('table:number-columns-repeated="16383"')
    rows = (
        f'<table:table-row table:visibility="collapse">{"".join(first)}</table:table-row>'
        f'<table:table-row table:number-rows-repeated="1048574">{blanks}</table:table-row>'
        f"<table:table-row>{blanks}{cell('', 'stray')}</table:table-row>"
    )
    assert text_of(odf("spreadsheet", f'<table:table table:name="T">{rows}</table:table>')) == (
        "## Sheet: T\n[hidden row] 0.333333333333333,0.333333333333333,2024-02-29,30:15:00,"
        "#DIV/0!,=[.A1]\n[row 1048576]\n[XFD1048576] stray"
    )


def test_an_opendocument_sheet_with_a_header():
    margins = (
        "<style:header><text:p>Draft <text:sheet-name>???</text:sheet-name></text:p></style:header>"
        "<style:footer><text:p>Page <text:page-number>1</text:page-number></text:p></style:footer>"
    )
    table = '<table:table table:name="T" table:style-name="t"/>'
    style = '<style:style style:name="t" style:master-page-name="Default"/>'
    assert (
        text_of(odf("spreadsheet", table, style, margins)) == "## Sheet: T\nHeader or footer: Draft"
    )


def test_conditional_formatting_is_reported():
    row = '<table:table-row><table:table-cell office:value="1"/></table:table-row>'
    rules = '<calcext:conditional-formats xmlns:calcext="urn:calcext"/>'
    table = f'<table:table table:name="T">{row}{rules}</table:table>'
    [lost] = reading_of(odf("spreadsheet", table)).lost
    assert "conditional formatting" in lost
