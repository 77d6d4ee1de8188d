import base64

import pytest
from make_documents import (
    dot,
    reading_of,
    text_of,
)

from filecontent.document.inline import line
from filecontent.document.model import Cell, Embedded, plain
from filecontent.readers.web import html

SOURCE = 'for its source, state mime_type="text/plain" or --type text/plain'
SCRIPTS = f"its scripts, and whatever they would show ({SOURCE})"
TEMPLATE = '<html><body><% if paid %><a href="{{ url }}">Go</a><script>go()</script></body></html>'


def test_html_in_its_declared_charset():
    assert text_of(b"<meta charset=koi8-r><p>\xc4\xc1", "a.html") == "да"


def test_inline_images_become_pictures_and_linked_ones_are_reported():
    uri = "data:image/png;base64," + base64.b64encode(dot()).decode()
    reading = reading_of(f'<p>a<img src="{uri}" alt=Dot><img src=b.png alt=Far>'.encode(), "a.html")
    before, picture, after = reading.parts
    assert (before, picture.label, picture.alt, after) == ("a", "picture 1", "Dot", "[image: Far]")
    assert picture.picture == Embedded(dot())
    assert reading.lost == ("pictures that it links to but does not hold",)


@pytest.mark.parametrize(
    ("markup", "lost"),
    [
        (b"<p>a<iframe src=b.html></iframe>", "pages that it shows in frames but does not hold"),
        (b"<title>App</title><div></div><script>go()</script>", SCRIPTS),
        (b"<h1>Sales</h1><script>%s</script>" % (b"plot(1, 2);" * 20), SCRIPTS),
        (b"<p>Total: <?php echo $total ?>", f"its PHP code ({SOURCE})"),
    ],
)
def test_what_only_a_browser_would_show_is_reported(markup, lost):
    assert reading_of(markup, "a.html").lost == (lost,)


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        (
            "<title>T</title><style>x</style><h2>A\n <b>b</b>c</h2><script>y</script>",
            "T\n\n## A bc",
        ),
        ("<ol start=3><li>a<ul><li>b</ul><li><p>c</ol>", "3. a\n  - b\n4. c"),
        ("<p>See <a href='/x'>this</a> now", "See this now\nLinks: [this](/x)"),
        ("<a href='/x'>Only</a>", "[Only](/x)"),
        ("<pre>a\n  b</pre>10<sup>3</sup> &amp;<br>c", "```\na\n  b\n```\n\n10³ &\nc"),
        (
            "<table><caption>C</caption><tr><th rowspan=2>a<th colspan=2>b<tr><td>c<td>d</table>",
            "C\n\n| a | b | |\n|---|---|---|\n| a | c | d |",
        ),
        ("<table><tr><td><p>a<p>b</table>", "a\n\nb"),
        ("<input value=Ann><input type=checkbox checked><input type=hidden value=x>", "Ann ☒"),
        ("10<sup>-3</sup> m<sup><b>2</b></sup>", "10⁻³ m²"),
        ("a<sup><a><span>[</span>1<span>]</span></a></sup>", "a[1]"),
        ("<ol><li>a<li value=7>b<li>c</ol>", "1. a\n7. b\n8. c"),
        ("<select><option>A<option selected>B</select>", "A B (selected)"),
        ("<iframe srcdoc='<p>framed'></iframe><template shadowrootmode=open>x", "framed\n\nx"),
        (
            "<math><mfrac><mn>1</mn><mn>2</mn></mfrac><msup><mi>x</mi><mn>3</mn></msup></math>",
            r"$\frac{1}{2}x^{3}$",
        ),
        ("<blockquote><p>a<p>b</blockquote>c", "> a\n> b\n\nc"),
        ("<del><p>a <b>b</b><p>c</del>", "~~a b~~\n\n~~c~~"),
        ("<ol><li><h3>Scope</h3></ol>", "### 1. Scope"),
        ("<pre> 10<sup>2</sup> <a href=/u>m</a></pre>", "```\n 10² m\n```\n\n- [m](/u)"),
        ("<math><mi>a</mi></math><math><mi>b</mi></math>", "$a$$b$"),
        pytest.param("<div>" * 2000 + "deep", "deep", id="deep blocks"),
        pytest.param("<table><tr><td>" * 600 + "deep", "deep", id="deep tables"),
        ("<body>a</body></html><p>after", "a\n\nafter"),
        pytest.param("<font>" * 5000 + "deep", "deep", id="unclosed tags"),
    ],
)
def test_html(markup, expected):
    assert text_of(markup.encode(), "a.html") == expected


def test_a_heading_that_looks_like_a_sheets_does_not_make_a_scan():
    uri = "data:image/png;base64," + base64.b64encode(dot()).decode()
    reading = reading_of(f'<h2>Sheet metal prices</h2><img src="{uri}">'.encode(), "a.html")
    assert (reading.parts[0], reading.pages) == ("## Sheet metal prices", [])


@pytest.mark.parametrize(
    "rows",
    [
        "<tr>" + "<td colspan=1000>x" * 7000,
        "<tr><td colspan=100 rowspan=100>x" * 3700,
        "<tr>" + "<td colspan=100 rowspan=100>x" * 4000 + "<tr><td>y" * 99,
    ],
    ids=["one row", "stairs", "hanging"],
)
def test_wide_spans_do_not_blow_a_page_up(rows):
    assert len(text_of(f"<table>{rows}</table>".encode(), "a.html")) < 16 * len(rows)


def test_cells_keep_their_spans():
    (table,) = html.blocks("<table><tr><td rowspan=150 colspan=2>a<td>b</table>", [])
    assert table.cells[0] == (Cell(plain("a"), 2, 150), Cell(plain("b")))


@pytest.mark.parametrize("extension", ["html.j2", "erb", "JSP", "php", "vue", "cshtml", "unheard"])
@pytest.mark.parametrize("source", [TEMPLATE, "<svg {% if wide %}width='9'{% endif %}/>"])
def test_a_template_is_text(extension, source):
    assert text_of(source.encode(), f"page.{extension}") == source


@pytest.mark.parametrize(
    ("name", "declared"),
    [("page", None), ("Report 1.2", None), ("a.xls", None), ("a.jsp", "text/html")],
)
def test_a_page_under_another_name_is_a_page(name, declared):
    assert text_of(b"<html><h1>Sales</h1>", name, declared) == "# Sales"


def test_the_source_of_a_page_can_be_had_as_the_report_says():
    assert text_of(TEMPLATE.encode(), "a.html", "text/plain") == TEMPLATE


def test_a_little_script_is_no_loss():
    assert reading_of(b"<h1>Sales rose</h1><script>count()</script>", "a.html").lost == ()


@pytest.mark.parametrize("knows_html5", {False, html._KNOWS_HTML5})
def test_character_references_by_html5_with_any_libxml2(knows_html5, monkeypatch):
    monkeypatch.setattr(html, "_KNOWS_HTML5", knows_html5)
    markup = (
        "<p>&#128;5 it&#146;s &#x96; &check; &copy 2020 &pound5 &lt;b&gt; &amp;lt; R&D &nosuch; "
        '<a href="/?a=1&copy=2&region=3&amp;b=4">x</a>'
    )
    (paragraph,) = html.blocks(markup, [])
    words, link = line(paragraph.text).splitlines()
    assert words == "€5 it’s – ✓ © 2020 £5 <b> &lt; R&D &nosuch; x"
    assert link.endswith("[x](/?a=1&copy=2&region=3&b=4)")
