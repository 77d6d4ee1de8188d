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
    assert text_of(b"a,b\n" * 200 + b"Zo\xc3\xab\0,1", "a.csv").endswith("\nZoë,1")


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
