"""However its XML is spelled, a workbook says the same, with the fast paths and without."""

import random
import re
from xml.etree.ElementTree import fromstring

import pytest
from make_documents import odf, reading_of, text_of, unzipped, xlsx, zipped

from filecontent.errors import DamagedFileError
from filecontent.readers.office.package import Package
from filecontent.readers.sheets import ods_rows, plain_xml
from filecontent.readers.sheets import xlsx as reader

SHEET, STRINGS = "xl/worksheets/sheet1.xml", "xl/sharedStrings.xml"
MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
ODF = "urn:oasis:names:tc:opendocument:xmlns:{}:1.0"
PREFIXES = {MAIN: "", "urn:other": "o:", "http://www.w3.org/XML/1998/namespace": "xml:"} | {
    ODF.format(name): f"{name}:" for name in ("office", "table", "text")
}
HABITS = "prefix alias local reference comment instruction cdata quotes order space utf-16".split()
NAMED = {"<": "&lt;", "&": "&amp;", ">": "&gt;", '"': "&quot;", "'": "&apos;"}
CELLS = [
    '<c r="{}"><v>12.5</v></c>',
    '<c r="{}" t="b"><v>1</v></c>',
    '<c r="{}" s="0" t="s"><v>1</v></c>',
    '<c r="{}" t="s" o:t="a>b/>"><v>2</v></c>',
    '<c r="{}" t="s"><v>3</v></c>',
    '<c r="{}" o:note="/>"/>',
    '<c r="{}" t="inlineStr"><is><t>é\x96 &amp;lt; r="A9"\nb!?#</t></is></c>',
    '<c r="{}" t="inlineStr"><is><r><t/></r><r><t>a</t></r><r><t>b</t></r></is></c>',
    '<c r="{}"><f>A1&lt;2</f><v>3</v></c>',
    '<c r="{}"><f>1+1</f><v/></c>',
]
SHARED = (
    '<si/><si><t xml:space="preserve"> a&amp;b_x0009_😀</t></si>'
    "<si><r><t>m</t></r><r><rPr><vertAlign val='superscript'/></rPr><t>2</t></r></si>"
    "<si><t>東京</t><rPh sb='0' eb='2'><t>sound</t></rPh></si>"
)
OPEN_CELLS = [
    '"float" office:value="0.25"><text:p>0.3',
    '"date" office:date-value="2024-02-29"><text:p>29/02/24',
    '"string"><text:p>é\x96 &amp;lt;\nb',
    '"boolean" office:boolean-value="true"><text:p>WAHR',
]


class Writer:
    """Writes the same XML in other ways: some of them, and now and then or nearly always."""

    def __init__(self, seed, decoy):
        self.rng, self.decoy = random.Random(seed), decoy
        self.habits = self.rng.sample(HABITS, self.rng.choice([1, 1, 2, 4, len(HABITS)]))
        self.rate = self.rng.choice([0.02, 0.2, 0.9])
        self.prefixes = PREFIXES | ({MAIN: "x:"} if "prefix" in self.habits else {})
        self.aliases = {name: f"n{at}:" for at, name in enumerate(PREFIXES) if "XML" not in name}

    def does(self, habit):
        return habit in self.habits and self.rng.random() < self.rate

    def document(self, xml):
        bindings = [*self.prefixes.items(), *self.aliases.items()]
        names = {f"xmlns:{prefix}".rstrip(":"): name for name, prefix in bindings}
        encoding = "UTF-8"
        if "utf-16" in self.habits:
            encoding = self.rng.choice(["UTF-16", "UTF-16BE", "UTF-16LE"])
        body = self.aside() + self.element(fromstring(xml), names) + self.aside()
        assert meaning(body) == meaning(xml)
        return f'<?xml version="1.0" encoding="{encoding[:6]}"?>{body}'.encode(encoding)

    def element(self, element, declared=()):
        tag, found = self.name(element.tag), dict(declared)
        if self.does("local"):
            namespace, local = element.tag[1:].split("}")
            tag, found["xmlns:here"] = f"here:{local}", namespace
        items = [*((self.name(key), value) for key, value in element.items()), *found.items()]
        if self.does("order"):
            self.rng.shuffle(items)
        start = f"<{tag}{''.join(self.attribute(*item) for item in items)}{self.space()}"
        content = self.text(element.text or "")
        content += "".join(self.element(child) + self.space() + self.aside() for child in element)
        return f"{start}>{content}</{tag}{self.space()}>" if content else f"{start}/>"

    def name(self, name):
        namespace, _, local = name.lstrip("{").rpartition("}")
        if namespace in self.aliases and self.does("alias"):
            return self.aliases[namespace] + local
        return self.prefixes.get(namespace, "") + local

    def attribute(self, name, value):
        quote = "'" if self.does("quotes") else '"'
        value = "".join(self.character(one, f"<&{quote}") for one in value)
        return f"{self.space() or ' '}{name}{self.space()}={self.space()}{quote}{value}{quote}"

    def text(self, text):
        if text and self.does("cdata"):
            return f"<![CDATA[{text}]]>"
        return "".join(self.character(one, "<&") + self.aside() for one in text)

    def character(self, one, reserved):
        if self.does("reference"):
            return self.rng.choice(["&#{};", "&#x{:x};", "&#x{:08X};"]).format(ord(one))
        if one == "\n" and self.does("space"):
            return self.rng.choice(["\r\n", "\r"])
        return NAMED[one] if one in reserved else one

    def space(self):
        return self.rng.choice([" ", "\n  ", "\t", "\r\n"]) if self.does("space") else ""

    def aside(self):
        comment = f"<!--{self.decoy}-->" * self.does("comment")
        return comment + f"<?note {self.decoy}?>" * self.does("instruction")


def meaning(xml):
    return [(one.tag, one.attrib, one.text) for one in fromstring(xml).iter()]


def workbook_parts(rng):
    rows = (
        f'<row r="{2 * n}" hidden="{int(n == 3)}" o:r="1">'
        + "".join(rng.choice(CELLS).format(f"{column}{2 * n}") for column in "ABD") * (n % 5 > 0)
        + "</row>"
        for n in range(1, 25)
    )
    names = f'xmlns="{MAIN}" xmlns:o="urn:other"'
    return {
        SHEET: f'<worksheet {names}><cols><col min="2" max="2" hidden="1"/></cols>'
        f'<sheetData>{"".join(rows)}</sheetData><mergeCells><mergeCell ref="A2:B2"/></mergeCells>'
        "<headerFooter><oddHeader>&amp;CDraft</oddHeader></headerFooter>"
        "<extLst><o:row>7</o:row></extLst></worksheet>",
        STRINGS: f"<sst {names}>{SHARED * 3}</sst>",
    }


def open_row(cell):
    return (
        '<table:table-row><table:table-cell table:number-columns-repeated="2"/>'
        f"<table:table-cell office:value-type={cell}</text:p></table:table-cell></table:table-row>"
    )


def open_content(rows):
    names = " ".join(f'xmlns:{name}="{ODF.format(name)}"' for name in ("office", "table", "text"))
    return (
        f'<?xml version="1.0" encoding="UTF-8"?><office:document-content {names}><office:body>'
        f'<office:spreadsheet><table:table table:name="T">{rows}</table:table>'
        "</office:spreadsheet></office:body></office:document-content>"
    )


def slice_anywhere(monkeypatch, rng):
    def slices(package, path):
        data, size = package.read(path), rng.choice([61, 500, 3000, 10**6])
        return (data[at : at + size] for at in range(0, len(data), size))

    monkeypatch.setattr(Package, "slices", slices)


@pytest.mark.parametrize("seed", range(120))
def test_xlsx_in_any_spelling(seed, monkeypatch):
    rng, rest = random.Random(seed), unzipped(xlsx())
    parts = workbook_parts(rng)
    expected = text_of(zipped(rest | parts))
    assert "Draft" in expected
    writer = Writer(seed, "</row><row><c><v>666</v></c></row></si><si><t>no</t></si>")
    data = zipped(rest | {path: writer.document(xml) for path, xml in parts.items()})
    slice_anywhere(monkeypatch, rng)
    monkeypatch.setattr(reader, "_ROWS_TO_REPAY_A_PATTERN", rng.choice([1, 400]))
    assert text_of(data) == expected
    monkeypatch.setattr(plain_xml, "_without_parsing", lambda *_: None)
    assert text_of(data) == expected


@pytest.mark.parametrize("seed", range(80))
def test_ods_in_any_spelling(seed, monkeypatch):
    rng, rest = random.Random(seed), unzipped(odf("spreadsheet", ""))
    xml = open_content("".join(open_row(rng.choice(OPEN_CELLS)) for _ in range(20)))
    expected = text_of(zipped(rest | {"content.xml": xml}))
    assert expected.count(",,") == 20
    writer = Writer(seed, open_row('"string"><text:p>no') * 3)
    data = zipped(rest | {"content.xml": writer.document(xml)})
    slice_anywhere(monkeypatch, rng)
    assert text_of(data) == expected
    monkeypatch.setattr(ods_rows, "_bare_cells", lambda _: None)
    assert text_of(data) == expected


def test_ods_rows_whose_prefix_means_something_else_are_none():
    kept, other = open_row('"string"><text:p>kept'), open_row('"string"><text:p>no')
    xml = open_content(f'{kept}<a xmlns:table="urn:other">{other * 3}</a>{kept * 2}')
    data = zipped(unzipped(odf("spreadsheet", "")) | {"content.xml": xml})
    assert text_of(data).splitlines()[1:] == [",,kept"] * 3


@pytest.mark.parametrize("prefix", ["", "x:"])
def test_ordinary_rows_are_spared_the_parser(prefix):
    rows = "<row spans='1:2'><c><v>&#49;</v></c></row>" * 3  # the parser would change the quotes
    xml = re.sub("<(/?)", rf"<\1{prefix}", f'<worksheet xmlns:x="{MAIN}">{rows}</worksheet>')
    plain = "".join(plain_xml.pieces(iter([xml.encode()]), "row"))
    assert plain.count("<row spans='1:2'><c><v>1</v>") == 2


def test_a_reference_to_half_a_character_is_marked():
    xml = b"<sst><si></si><si><t>&#55357;</t></si></sst>"
    assert "<t>\ufffd</t>" in "".join(plain_xml.pieces(iter([xml]), "si"))


def test_a_sheet_that_declares_entities_is_refused():
    xml = (
        '<!DOCTYPE worksheet [<!ENTITY a "1">]><worksheet><row><c><v>&a;</v></c></row></worksheet>'
    )
    with pytest.raises(DamagedFileError):
        reading_of(zipped(unzipped(xlsx()) | {SHEET: xml}))
