import pytest

from filecontent import FileContent, to_text

SPACES = " ".join(
    f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{prefix}:1.0"'
    for prefix in ("office", "text", "table", "style")
)
WORDS = "<text:p>Harbour</text:p>"
CELL = f'<table:table-cell office:value-type="string">{WORDS}</table:table-cell>'
SHEET = f'<table:table table:name="A"><table:table-row>{CELL}</table:table-row></table:table>'


@pytest.mark.parametrize(("kind", "body"), [("text", WORDS), ("spreadsheet", SHEET)])
def test_its_content_is_read_and_not_its_markup(kind, body):
    xml = (
        f'<?xml version="1.0"?><office:document {SPACES} '
        f'office:mimetype="application/vnd.oasis.opendocument.{kind}">'
        f"<office:body><office:{kind}>{body}</office:{kind}></office:body></office:document>"
    )
    text = to_text(FileContent.from_bytes(xml.encode(), filename="file.xml"))
    assert text.splitlines()[-1] == "Harbour"
