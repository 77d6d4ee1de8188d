"""What a page says without letters, and what it keeps out of the way."""

from email.message import EmailMessage

import pytest
from make_documents import reading_of, text_of

TICK, CROSS = '<svg><path d="M3 10l5 5"/></svg>', '<svg><path d="M4 4l9 9"/></svg>'


def page(markup):
    return text_of(f"<!doctype html><meta charset=utf-8>{markup}".encode(), "a.html")


def table(*cells):
    rows = "".join(f"<tr><td>Row {n}</td>{cell}</tr>" for n, cell in enumerate(cells))
    return f"<table><tr><th>What<th>Value</tr>{rows}</table>"


@pytest.mark.parametrize(
    ("icon", "said"),
    [
        ('<svg aria-label="Included"><path/></svg>', "[icon: Included]"),
        ("<svg><title>Included</title><path/></svg>", "[icon: Included]"),
        (f'<span title="Included">{TICK}</span>', "[icon: Included]"),
        ('<i class="fa fa-lock" title="Locked"></i>', "[icon: Locked]"),
        ('<i class="fa-solid fa-lock"></i>', "[icon: lock]"),
        ('<i class="fa-solid fa-circle-check" aria-hidden="true"></i>', "✓"),
        ('<svg><use href="#icon-cross"/></svg>', "✗"),
        ('<span style="background:green"></span>', "[icon: green]"),
        ('<i class="material-icons" aria-label="Yes">done</i>', "done [icon: Yes]"),
        ('<span class="yes"></span>', "✓"),
        ('<img src="tick.png" title="Included">', "[image: Included]"),
    ],
)
def test_an_icon_is_its_cells_value(icon, said):
    style = r'<style>.yes::before { content: "\2713" }</style>'
    assert f"| Row 0 | {said} |" in page(style + table(f"<td>{icon}", "<td>4"))


def test_unlabelled_icons_are_told_apart_and_reported():
    markup = table(*(f"<td>{icon}</td>" for icon in (TICK, CROSS, TICK)))
    reading = reading_of(markup.encode(), "a.html")
    rows = reading.parts[0].splitlines()[2:]
    assert rows == [f"| Row {n} | [unlabelled icon {k}] |" for n, k in enumerate((1, 2, 1))]
    assert reading.lost == ("what the unlabelled icons in its tables show",)


def test_ornaments_say_nothing():
    ornaments = f'{TICK}<i class="fa fa-x-twitter"></i><button><i class="fa fa-times"></i></button>'
    assert page(f'<p>Home{ornaments}<span title="ctx_ver=1"></span>') == "Home"


@pytest.mark.parametrize("menu", ["<nav>Shop</nav>", '<div role="navigation">Shop</div>'])
def test_navigation_follows_the_content(menu):
    assert page(f"{menu}<p>News.") == "News.\n\nNavigation: Shop"


def test_navigation_that_is_never_closed_stays():
    assert page("<nav>Shop<main>News.</main>") == "Shop\n\nNews."


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("<mark>today</mark>", "[highlighted: today]"),
        ('<span style="background:yellow">today</span>', "[highlighted: today]"),
        ('<font color="#C00000">today</font>', "[in red: today]"),
        ('<span style="color: rgb(0, 112, 192)">today</span>', "[in blue: today]"),
        ('<span class="late">today</span>', "[in red: today]"),
        ('<span class="brand">today</span>', "today"),
        ('<span style="color:#333">today</span>', "today"),
        ('<code style="color:red">today</code>', "today"),
    ],
)
def test_colours_that_set_words_apart(words, said):
    style = "<style>p { color: green } .late { color: crimson } .brand { color: blue }</style>"
    assert page(f"{style}<p>The rent is due {words} at noon.") == f"The rent is due {said} at noon."


def test_fills_that_set_cells_apart():
    style = "<style>th { background: navy } td.off { background-color: #f00 }</style>"
    text = page(style + table("<td class=off>", "<td>2", '<td bgcolor="00b050">3', "<td>4"))
    assert text.splitlines()[0] == "| What | Value |"
    assert "| Row 0 | [red fill] |\n| Row 1 | 2 |\n| Row 2 | 3 [green fill] |" in text


def test_a_saved_pages_style_sheets_apply_and_are_no_attachments():
    saved = EmailMessage()
    saved["Subject"] = "Fares"
    saved.set_content('<link rel=stylesheet href="a.css"><p><b class=old>5</b> 6', subtype="html")
    for name, kind, data in [
        ("a.css", "text/css", b".old { text-decoration: line-through }"),
        ("a.js", "application/javascript", b"go()"),
        ("a.woff2", "application/octet-stream", b"wOF2"),
    ]:
        location = f"Content-Location: https://example.com/{name}"
        saved.add_related(data, *kind.split("/"), headers=[location])
    reading = reading_of(saved.as_bytes(), "a.mhtml")
    assert (reading.parts, reading.lost) == (("Subject: Fares\n\n~~5~~ 6",), ())


def test_a_style_sheet_that_someone_attached_is_read():
    mail = EmailMessage()
    mail["Subject"] = "Styles"
    mail.set_content("Here.")
    mail.add_attachment("p { margin: 0 }", subtype="css", filename="a.css")
    assert "<file a.css>" in text_of(mail.as_bytes(), "a.eml")
