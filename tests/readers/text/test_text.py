import pytest
from make_documents import reading_of, text_of
from make_media import source

from filecontent import FileContent, to_text
from filecontent.errors import DamagedFileError
from filecontent.readers.text.plain_text import decode

KOREAN = "이름,도시\n김철수,서울특별시\n이영희,부산광역시\n"
SAMPLES = {
    "cp949": KOREAN,
    "cp932": "名前,住所\n山田太郎,東京都千代田区\n",
    "gb18030": "姓名,城市\n张伟,北京市朝阳区\n王芳,上海市浦东新区\n",
    "cp1251": "Имя;Город\nИван Петров;Москва\n",
    "cp1252": "Prénom;Société\nFrançois;Crème brûlée à 5 €\n",
    "utf-8": KOREAN + "😀",
}


def decoded(data, name, declared=None):
    return decode(data, source(data, name, declared).charset)[0]


@pytest.mark.parametrize("encoding", SAMPLES)
@pytest.mark.parametrize("ascii_bytes", [0, 5_000, 5_000_000])
def test_encodings_also_after_much_ascii(encoding, ascii_bytes):
    padding = "1,plain\n" * (ascii_bytes // 8)
    text = decoded((padding + SAMPLES[encoding]).encode(encoding), "a.csv")
    assert (len(text), text[len(padding) :]) == (
        len(padding + SAMPLES[encoding]),
        SAMPLES[encoding],
    )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_marks_are_dropped_and_line_ends_made_alike(encoding):
    text = "id,name\r\n1,Zoë  \r\n\r\n2,김\r"
    assert decoded(text.encode(encoding), "a.csv") == "id,name\n1,Zoë  \n\n2,김\n"


def test_a_long_text_in_a_multibyte_encoding():
    assert decoded(KOREAN.encode("cp949") * 20_000, "a.txt").count(KOREAN) == 20_000


def test_a_stated_charset_counts_unless_the_bytes_contradict_it():
    assert decoded(b"\xe1", "a", "text/plain; charset=iso-8859-7") == "α"
    assert decoded(KOREAN.encode("cp949"), "a", "text/plain; charset=utf-8") == KOREAN


@pytest.mark.parametrize(
    "data",
    [bytes(range(256)) * 8, bytes(range(1, 256)), b"text\n" * 99_999 + b"\0\1\2" * 9999],
    ids=len,
)
def test_binary_bytes_are_not_text(data):
    with pytest.raises(DamagedFileError, match=r'"a\.txt": it holds binary data'):
        reading_of(data, "a.txt")


def test_a_stray_nul_is_dropped():
    assert decoded(b"a,b\n" + b"Zo\xc3\xab\0,1", "a.csv").endswith("\nZoë,1")


@pytest.mark.parametrize("value", ["£5", "20°C", "5 µm", "naïve", "Peña", "½ cup, 3 €"])
def test_a_guess_is_never_silent_and_a_stated_charset_settles_it(value):
    data = f"id,value\n1,{value}\n".encode("cp1252")
    guessed = reading_of(data, "a.csv")
    assert "is a guess" in guessed.lost[0] and "charset=" in guessed.lost[0]
    assert guessed.parts[0].startswith("[The file states no encoding. It was read as ")
    stated = "text/csv; charset=cp1252"
    assert text_of(data, "a.csv", stated).strip() == f"id,value\n1,{value}"
    assert reading_of(data, "a.csv", stated).lost == ()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32"])
def test_unicode_is_no_guess(encoding):
    assert decode(KOREAN.encode(encoding)) == (KOREAN, [])


def test_a_dos_code_page():
    text = "Съешь же ещё этих мягких французских булок, да выпей чаю.\n"
    assert decoded(text.encode("cp866"), "a.txt") == text


@pytest.mark.parametrize("line", ["\x1b[32mINFO\x1b[0m up\n", "8=FIX\x019=65\x01\n", "a,b\n\x1a"])
def test_control_characters_do_not_make_text_binary(line):
    assert decoded(line.encode() * 9, "a.log") == line * 9


def test_japanese_in_seven_bits():
    assert decoded(SAMPLES["cp932"].encode("iso2022_jp"), "a.txt") == SAMPLES["cp932"]


@pytest.mark.parametrize("lines", [20, 20_000])
def test_a_stray_byte_costs_only_itself(lines):
    text = f"Zoë{' ' * 50}\n" * lines
    reading = reading_of(text.encode() + b"caf\xe9\n", "a.log")
    assert "\n".join(reading.parts) == text + "caf\ufffd\n"
    assert reading.lost == ("characters that are not in its encoding",)


@pytest.mark.parametrize("text", ["Tea,£5", "5 µm", "naïve", "\n1,£5" * 300], ids=len)
def test_a_lone_western_sign(text):
    assert text_of(text.encode("cp1252"), "a.csv").endswith(text)


def test_a_western_log_with_colour_codes():
    text = "\x1b[32mINFO\x1b[0m café démarré\n" * 9
    assert decoded(text.encode("cp1252"), "a.log") == text


def test_a_stated_charset_outlasts_a_stray_nul():
    assert decode(b"a,\xe1\0", "iso-8859-7") == ("a,α", [])


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("text", ["a,b\n1,2\n", "id,text\n1,ありがとうございました、またあした\n"])
def test_utf16_without_a_mark_that_is_also_valid_utf8(text, encoding):
    assert decode(text.encode(encoding)) == (text, [])


def test_lone_accents_are_not_taken_for_another_alphabet(tmp_path):
    words = "Il caffè è già pronto, però la città è più lontana."
    (tmp_path / "a.txt").write_bytes(words.encode("cp1252"))
    assert to_text(FileContent.from_file_path(tmp_path / "a.txt")).endswith(words)


def test_a_template_from_disk_keeps_its_code(tmp_path):
    code = '<html><body><p class="{{ kind }}">{{ name }}</p></body></html>'
    (tmp_path / "page.j2").write_text(code)
    assert to_text(FileContent.from_file_path(tmp_path / "page.j2")) == code
