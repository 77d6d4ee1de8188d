import base64

import pytest
from make_documents import dot, reading_of, text_of

from filecontent.errors import DamagedFileError

KOREAN = "이름,도시\n김철수,서울특별시\n이영희,부산광역시\n"
SAMPLES = {
    "cp949": KOREAN,
    "cp932": "名前,住所\n山田太郎,東京都千代田区\n",
    "gb18030": "姓名,城市\n张伟,北京市朝阳区\n王芳,上海市浦东新区\n",
    "cp1251": "Имя;Город\nИван Петров;Москва\n",
    "cp1252": "Prénom;Société\nFrançois;Crème brûlée à 5 €\n",
    "utf-8": KOREAN + "😀",
}


@pytest.mark.parametrize("encoding", SAMPLES)
@pytest.mark.parametrize("ascii_bytes", [0, 5_000, 5_000_000])
def test_encodings_also_after_much_ascii(encoding, ascii_bytes):
    padding = "1,plain\n" * (ascii_bytes // 8)
    text = text_of((padding + SAMPLES[encoding]).encode(encoding), "a.csv")
    assert (len(text), text[len(padding) :]) == (
        len(padding + SAMPLES[encoding]),
        SAMPLES[encoding],
    )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_marks_are_dropped_and_line_ends_made_alike(encoding):
    text = "id,name\r\n1,Zoë  \r\n\r\n2,김\r"
    assert text_of(text.encode(encoding), "a.csv") == "id,name\n1,Zoë  \n\n2,김\n"


def test_a_long_text_in_a_multibyte_encoding():
    assert text_of(KOREAN.encode("cp949") * 20_000, "a.txt").count(KOREAN) == 20_000


def test_a_stated_charset_counts_unless_the_bytes_contradict_it():
    assert text_of(b"\xe1", "a", "text/plain; charset=iso-8859-7") == "α"
    assert text_of(KOREAN.encode("cp949"), "a", "text/plain; charset=utf-8") == KOREAN


@pytest.mark.parametrize(
    "data", [bytes(range(256)) * 8, b"text\n" * 99_999 + b"\0\1\2" * 9999], ids=len
)
def test_binary_bytes_are_not_text(data):
    with pytest.raises(DamagedFileError, match=r'"a\.txt": it holds binary data'):
        reading_of(data, "a.txt")


def test_a_stray_nul_is_dropped():
    assert text_of(b"a,b\n" + b"Zo\xc3\xab\0,1", "a.csv").endswith("\nZoë,1")


@pytest.mark.parametrize("value", ["£5", "20°C", "5 µm", "naïve", "Peña", "½ cup, 3 €"])
@pytest.mark.parametrize("rows", [1, 300])
def test_english_from_windows_with_a_sign_or_two(value, rows):
    text = "id,value\n" + f"1,{value}\n" * rows
    assert text_of(text.encode("cp1252"), "a.csv") == text


def test_a_dos_code_page():
    text = "Съешь же ещё этих мягких французских булок, да выпей чаю.\n"
    assert text_of(text.encode("cp866"), "a.txt") == text


@pytest.mark.parametrize("line", ["\x1b[32mINFO\x1b[0m up\n", "8=FIX\x019=65\x01\n", "a,b\n\x1a"])
def test_control_characters_do_not_make_text_binary(line):
    assert text_of(line.encode() * 9, "a.log") == line * 9


def test_japanese_in_seven_bits():
    assert text_of(SAMPLES["cp932"].encode("iso2022_jp"), "a.txt") == SAMPLES["cp932"]


@pytest.mark.parametrize("lines", [20, 20_000])
def test_a_stray_byte_costs_only_itself(lines):
    text = f"Zoë{' ' * 50}\n" * lines
    reading = reading_of(text.encode() + b"caf\xe9\n", "a.log")
    assert reading.parts == (text + "caf\ufffd\n",)
    assert reading.lost == ("characters that are not in its encoding",)


def test_much_text_in_a_second_encoding_is_refused():
    with pytest.raises(DamagedFileError, match="several encodings"):
        reading_of(f"Zoë{' ' * 50}\n".encode() * 300 + KOREAN.encode("cp949") * 300, "a.txt")


def test_utf8_under_the_label_that_servers_give_by_default():
    assert text_of("café".encode(), "a", "text/plain; charset=iso-8859-1") == "café"


def test_text_cut_inside_a_character_is_damaged():
    with pytest.raises(DamagedFileError, match="cut short"):
        reading_of(KOREAN.encode()[:-2], "a.txt")


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (
            "<title>T</title><style>x</style><h2>A\n <b>b</b>c</h2><script>y</script>",
            "T\n\n## A bc",
        ),
        ("<ol start=3><li>a<ul><li>b</ul><li><p>c</ol>", "3. a\n\n  - b\n\n4. c"),
        ("<p>See <a href='/x'>this</a> now", "See this now\nLinks: [this](/x)"),
        ("<a href='/x'>Only</a>", "[Only](/x)"),
        ("<pre>a\n  b</pre>10<sup>3</sup> &amp;<br>c", "```\na\n  b\n```\n\n10³ &\nc"),
        (
            "<table><caption>C</caption><tr><th rowspan=2>a<th colspan=2>b<tr><td>c<td>d</table>",
            "C\n\n| a | b |  |\n|---|---|---|\n|  | c | d |",
        ),
        ("<table><tr><td><p>a<p>b</table>", "a\n\nb"),
        ("<input value=Ann><input type=checkbox checked><input type=hidden value=x>", "Ann ☒"),
        ("10<sup>-3</sup> m<sup><b>2</b></sup>", "10⁻³ m²"),
        ("a<sup><a><span>[</span>1<span>]</span></a></sup>", "a[1]"),
        ("<ol><li>a<li value=7>b<li>c</ol>", "1. a\n\n7. b\n\n8. c"),
        ("<select><option>A<option selected>B</select>", "A B (selected)"),
        ("<iframe srcdoc='<p>framed'></iframe><template shadowrootmode=open>x", "framed\n\nx"),
        (
            "<math><mfrac><mn>1</mn><mn>2</mn></mfrac><msup><mi>x</mi><mn>3</mn></msup></math>",
            r"$\frac{1}{2}x^{3}$",
        ),
        ("<body>a</body></html><p>after", "a\n\nafter"),
        pytest.param("<font>" * 5000 + "deep", "deep", id="unclosed tags"),
    ],
)
def test_html(html, expected):
    assert text_of(html.encode(), "a.html") == expected


def test_html_in_its_declared_charset():
    assert text_of(b"<meta charset=koi8-r><p>\xc4\xc1", "a.html") == "да"


def test_inline_images_become_pictures_and_linked_ones_are_reported():
    uri = "data:image/png;base64," + base64.b64encode(dot()).decode()
    reading = reading_of(f'<p>a<img src="{uri}" alt=Dot><img src=b.png alt=Far>'.encode(), "a.html")
    before, picture, after = reading.parts
    assert (before, picture.label, after) == ("a", "picture 1: Dot", "[image: Far]")
    assert picture.load().payload.data == dot()
    assert reading.lost == ("pictures that it links to but does not hold",)


@pytest.mark.parametrize(
    ("html", "lost"),
    [
        (b"<p>a<iframe src=b.html></iframe>", "pages that it shows in frames but does not hold"),
        (b"<title>App</title><div></div><script>go()</script>", "whatever its scripts would show"),
    ],
)
def test_what_only_a_browser_would_show_is_reported(html, lost):
    assert reading_of(html, "a.html").lost == (lost,)
