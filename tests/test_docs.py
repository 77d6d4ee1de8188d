"""The manual's examples run, its tables are current and its links lead somewhere."""

import re
import shlex
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from doc_tables import DOCS, with_current_tables
from make_documents import docx
from servers import Reply, provider_reply

from filecontent import errors
from filecontent.cli import main
from filecontent.providers import PROVIDERS

ROOT = DOCS.parent
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(DOCS.glob("*.md"))]
QUOTE = "Total due: $1,284.50"


def examples(page):
    blocks = re.findall(r"(?ms)^```(python|sh|console)\n(.*?)^```", page.read_text("utf-8"))
    return [(kind, code) for kind, code in blocks if kind == "python" or is_our_command(code)]


def is_our_command(code):
    return code.removeprefix("$ ").startswith("filecontent ")


def without_prices(text):
    """They change with the date."""
    return re.sub(r"\$\d+\.\d+", "$", text)


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


def answer(request):
    """Calls the tool when it is offered, once; otherwise gives what any schema here asks for."""
    is_first_offer = b'"lookup"' in request.body and b"tool_call_id" not in request.body
    text = '{"total": 1284.5}'
    if b'"quotes"' in request.body:
        text = f'{{"answer": {text}, "quotes": [{{"field": "total", "quote": "{QUOTE}"}}]}}'
    return provider_reply(request, text, {"number": 7} if is_first_offer else None)


@pytest.fixture
def reader(server, tmp_path, monkeypatch):
    """The files that the examples name, with the test's server in place of every host."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "examples", "examples")
    Path("contract.docx").write_bytes(docx("Signed in Oslo."))
    server.routes["/invoice.pdf"] = Reply(Path("examples/invoice.pdf").read_bytes())
    server.answer = answer
    monkeypatch.setattr(
        "filecontent.sources.download.download.is_public", lambda address: address == "127.0.0.1"
    )
    for name, vendor in PROVIDERS.items():
        if not vendor.url:
            continue
        monkeypatch.setitem(PROVIDERS, name, replace(vendor, url=server.url, hosts=".*"))
        monkeypatch.setenv(vendor.key_variables[0], "key")
        for variable in vendor.url_variables:
            monkeypatch.setenv(variable, server.url)


@each([page for page in PAGES if examples(page)])
def test_the_examples_run(page, reader, server, capsys):
    names = {}
    for kind, code in examples(page):
        code = code.replace("https://example.com", server.url)
        if kind == "python":
            exec(compile(code, page.name, "exec"), names)
        elif kind == "sh":
            assert not any(main(shlex.split(line)[1:]) for line in code.splitlines())
        else:
            command, _, output = code.partition("\n")
            capsys.readouterr()
            assert main(shlex.split(command)[2:]) == 0
            assert without_prices(capsys.readouterr().out) == without_prices(output)


@each(PAGES)
def test_the_generated_tables_are_current(page):
    text = page.read_text("utf-8")
    assert text == with_current_tables(text), "run tests/doc_tables.py"


@each(PAGES)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", page.read_text("utf-8")):
        text = (page.parent / path if path else page).read_text("utf-8", "replace")  # or a PNG
        titles = re.findall(r"(?m)^#+ (.*)", text)
        anchors = {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}
        assert anchor in {"", *anchors}, (path, anchor)


def test_every_error_is_listed():
    listed = re.findall(
        r"(?m)(?:^|─ )(\w+Error)", (DOCS / "limits-and-errors.md").read_text("utf-8")
    )
    assert sorted(listed) == [name for name in dir(errors) if re.fullmatch(r"[A-Z]\w*Error", name)]
