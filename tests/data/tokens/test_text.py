import base64
import random

import pytest

from filecontent.data.tokens import Tokens, of_text, total

TEXTS = {
    "English": "The committee met on Tuesday to review the budget. Most members agreed that the "
    "library should stay open through the winter, although nobody could say who would pay for it.",
    "German": "Der Ausschuss hat am Dienstag den Haushalt geprüft. Die meisten Mitglieder wollen, "
    "dass die Bibliothek im Winter geöffnet bleibt, doch niemand weiß, wer das bezahlen soll.",
    "Russian": "Во вторник комитет рассмотрел бюджет. Большинство решило, что библиотека должна "
    "работать всю зиму, хотя никто не знает, кто будет за это платить.",
    "Japanese": "委員会は火曜日に予算を確認しました。図書館は冬の間も開館することになりましたが、"
    "誰が費用を支払うのかはまだ決まっていません。",
    "Hindi": "समिति ने मंगलवार को बजट की समीक्षा की। अधिकतर सदस्य चाहते हैं कि पुस्तकालय खुला रहे।",
    "numbers": "".join(f"{n},2024-03-{n % 28 + 1:02},{n * n / 7:.2f}\n" for n in range(300)),
    "code": "def mean(values):\n    if not values:\n        raise ValueError('no values')\n"
    "    return sum(values) / len(values)\n",
    "base64": base64.b64encode(random.Random(0).randbytes(3000)).decode(),
}
ODD = {
    "spaces": " " * 5000,
    "dashes": "-" * 5000,
    "line ends": "\n" * 5000,
    "a pattern": "nde" * 500,
    "marks": '":' * 500,
    "rare Chinese": "".join(map(chr, range(0x3400, 0x3600))),
    "emoji": "".join(map(chr, range(0x1F400, 0x1F500))),
}
# The counts of real tokenizers, as benchmarks/real_tokenizers.py loads them.
NAMES = ("gpt", "claude", "gemini", "mistral", "llama", "qwen", "smollm")
COUNTS = {
    "English": (33, 33, 33, 33, 33, 33, 33),
    "German": (33, 56, 33, 37, 45, 45, 67),
    "Russian": (33, 73, 34, 38, 41, 43, 106),
    "Japanese": (47, 71, 34, 46, 43, 42, 119),
    "Hindi": (23, 90, 20, 32, 42, 76, 91),
    "numbers": (4116, 4107, 6705, 6705, 4116, 6705, 6705),
    "code": (26, 29, 32, 26, 25, 25, 29),
    "base64": (2728, 2809, 2824, 3086, 2878, 2997, 3250),
    "spaces": (40, 8, 162, 79, 40, 40, 79),
    "dashes": (78, 21, 313, 78, 79, 79, 79),
    "line ends": (313, 157, 162, 1250, 157, 157, 1250),
    "a pattern": (500, 500, 500, 500, 500, 500, 500),
    "marks": (500, 500, 500, 500, 500, 500, 500),
    "rare Chinese": (1524, 1530, 1428, 1522, 1521, 1333, 1535),
    "emoji": (506, 638, 295, 1016, 696, 265, 767),
}


@pytest.mark.parametrize("kind", TEXTS)
def test_the_estimate_is_near_the_real_count(kind):
    for name, count in zip(NAMES, COUNTS[kind], strict=True):
        assert of_text(TEXTS[kind], name).likely == pytest.approx(count, rel=0.35), name


@pytest.mark.parametrize("kind", COUNTS)
def test_the_bounds_hold_under_the_right_name_and_under_none(kind):
    for name, count in zip(NAMES, COUNTS[kind], strict=True):
        for told in (name, None, "../unheard-of"):
            least, likely, most = of_text((TEXTS | ODD)[kind], told)
            assert least <= count <= most and least <= likely <= most, (name, told)


@pytest.mark.parametrize("kind", TEXTS)
def test_the_upper_bound_is_of_use(kind):
    assert of_text(TEXTS[kind], "smollm").most < 2.3 * COUNTS[kind][NAMES.index("smollm")]


def test_the_bounds_of_plain_english_are_close():
    least, likely, most = of_text(TEXTS["English"] * 50)
    assert 0.65 * likely < least and most < 1.5 * likely


def test_later_claude_models_count_more():
    earlier, later = (of_text(TEXTS["numbers"], name) for name in ("claude", "claude-4.7"))
    assert later.likely == pytest.approx(1.3 * earlier.likely, abs=2)
    assert later.most == pytest.approx(1.3 * earlier.most, abs=2)


def test_lines_add_up_to_their_whole():
    lines = "\n".join(TEXTS.values()).splitlines(keepends=True)
    whole, added = of_text("".join(lines)), total(map(of_text, lines))
    assert added.likely == pytest.approx(whole.likely, abs=len(lines) / 2)
    assert whole.most <= added.most <= whole.most + 3 * len(lines)


@pytest.mark.parametrize("in_step", [False, True])
def test_a_sampled_text_agrees_with_its_pages(in_step):
    if in_step:  # each sample's stretch is one row, whose start is unlike its end
        text = (TEXTS["English"] + TEXTS["base64"][:200] + "\n") * 1024
    else:
        text = "\n".join(random.Random(1).choices(list(TEXTS.values()), k=400))
    pages = total(of_text(text[at : at + 50_000]) for at in range(0, len(text), 50_000))
    whole = of_text(text)
    assert whole.likely == pytest.approx(pages.likely, rel=0.03)
    assert (whole.least, whole.most) == pytest.approx((pages.least, pages.most), rel=0.1)


def test_the_heaviest_characters_do_not_overflow_into_another_figure():
    text = "\U000e0fff "
    assert of_text(text * 5000) == pytest.approx(of_text(text * 50).times(100), rel=0.05)


def test_nothing_is_no_tokens_and_a_lone_surrogate_is_some():
    assert of_text("") == Tokens(0, 0, 0)
    assert of_text("\ud800").likely > 0
