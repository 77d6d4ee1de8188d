import random
import re
import textwrap
from collections import Counter

import pytest

from filecontent.document.layout import order
from filecontent.document.layout.page import laid_out
from filecontent.document.layout.words import Word
from filecontent.document.markdown import write
from filecontent.document.model import Document

RIVER = (
    "The river rose through the night and by morning it had covered the lower meadow, where "
    "the sheep had been grazing until the farmer moved them to the higher ground behind the barn."
)
TOWN = (
    "In the town the shops stayed shut and the school was turned into a shelter for those whose "
    "houses stood nearest to the bank, while volunteers filled bags with sand in the square."
)


def line(text, top, left=50, size=10, **looks):
    """In a font whose letters are all half an em wide."""
    return [
        Word(
            found[0],
            left + found.start() * size / 2,
            top,
            left + found.end() * size / 2,
            top + size,
            size,
            **looks,
        )
        for found in re.finditer(r"\S+", text)
    ]


def lines(texts, top, left=50):
    return [word for at, text in enumerate(texts) for word in line(text, top + 12 * at, left)]


def prose(text, top, left=50, width=60):
    return lines(textwrap.wrap(text, width), top, left)


def read(*pages):
    layouts = laid_out([(words, []) for words in pages], [(600, 800)] * len(pages))
    return "".join(write(Document.of(b for layout in layouts for b in layout.blocks)).parts)


def row_by_row(words):
    return sorted(words, key=lambda word: (word.top, word.left))


def test_a_page_without_words_has_no_blocks():
    assert laid_out([([], [])], [(600, 800)])[0].blocks == ()


def test_wrapped_lines_are_joined_and_a_gap_parts_paragraphs():
    assert read(prose(RIVER, 100) + prose(TOWN, 160)) == f"{RIVER}\n\n{TOWN}"


@pytest.mark.parametrize(
    "texts",
    [
        ["Harbour Supplies Limited", "Twelve Mill Lane East", "Bristol"],
        ["The wind is in the barley now,", "The rooks are in the elm,", "And no one at the plough"],
        [
            "Name: Alexandra Featherstonehaugh of the Northern Office",
            "Role: Keeper of the records and of the seal of the county",
        ],
    ],
)
def test_breaks_that_the_author_meant_are_kept(texts):
    assert read(lines(texts, 100)) == "\n".join(texts)


def test_code_keeps_its_indents():
    texts = ["def due(items):", "    total = 0", "", "    for n in items:", "        add(n)", "end"]
    assert read(lines(texts, 100)) == "\n".join(["```", *texts, "```"])


def test_text_that_runs_up_the_margin_is_no_heading():
    assert "#" not in read([Word("Preprint", 10, 20, 30, 95, 20), *prose(RIVER, 100)])


def test_no_space_is_put_where_japanese_wraps():
    texts = ["川は夜のあいだに水かさを増し朝には下の牧草地を", "すっかり覆っていた。"]
    assert read(lines(texts, 100)) == "".join(texts)


def test_styles_and_joined_words_are_kept():
    words = line("10", 100) + line("5", 97, 60, 7, styles=("raised",), is_joined=True)
    assert read(words + line("or more", 100, 70, styles=("struck",))) == "10⁵ ~~or more~~"


def test_headings_are_ranked_across_pages():
    first = line("The flood", 60, size=18) + prose(RIVER, 100)
    second = line("In town", 50, size=13) + line("Shelter", 80, is_bold=True) + prose(TOWN, 100)
    assert read(first, second) == f"# The flood\n\n{RIVER}\n\n## In town\n\n### Shelter\n\n{TOWN}"


@pytest.mark.parametrize("text", ["Figure 2: The meadow", "Nobody may cross the bridge today."])
def test_bold_captions_and_sentences_are_no_headings(text):
    assert "#" not in read(line(text, 80, is_bold=True) + prose(RIVER, 100))


def test_a_running_head_is_no_heading():
    assert "#" not in read(*[line("Annual report", 70, is_bold=True) + prose(RIVER, 100)] * 3)


def test_lists_keep_their_numbers_and_nesting():
    texts = ["1. Pack", "   (a) Boots", "       • Left", "   (b) Coat", "2. Leave"]
    assert read(lines(texts, 100)) == "1. Pack\n  (a) Boots\n    - Left\n  (b) Coat\n2. Leave"


def test_a_number_that_wraps_to_the_start_of_a_line_opens_no_item():
    texts = ["The number of sheep that were moved that night came to", "42. None of them was lost."]
    assert read(lines(texts, 100)) == " ".join(texts)


@pytest.mark.parametrize("offset", [0, 7])
def test_columns_drawn_row_by_row_are_read_one_after_another(offset):
    columns = prose(RIVER, 100, 50, 34) + prose(TOWN, 100 + offset, 250, 34)
    assert read(row_by_row(columns)) == f"{RIVER}\n\n{TOWN}"


def test_a_broken_word_goes_on_in_its_own_column():
    words = row_by_row(prose(RIVER, 100, 50, 34) + prose(TOWN, 100, 250, 34))
    at = next(at for at, word in enumerate(words) if word.top > 100)
    words[at] = words[at]._replace(is_joined=True)
    assert read(words) == f"{RIVER}\n\n{TOWN.replace('shut and', 'shutand')}"


@pytest.mark.parametrize("offset", [0, 5])
@pytest.mark.parametrize(
    "beside",
    [
        ["Ship to", "Harbour Depot", "Unit 9, Dock Road", "Avonmouth BS11 9DJ"],
        ["Acme Inc.", "12000 Main Street", "Portland, OR 97201"],
        ["INVOICE", "Number: INV-42", "Date: 3 May 2026", "Due: 2 June 2026", "Order: K 7"],
    ],
)
def test_an_address_and_what_stands_beside_it_are_each_whole(beside, offset):
    address = ["Bill to", "Nord AB", "Kajgatan 4", "411 04 Göteborg"]
    words = row_by_row(lines(address, 100) + lines(beside, 100 + offset, 300))
    assert read(words) == "\n".join([*address, "", *beside])


def test_an_address_stays_beside_its_labels():
    labels, values = ["Name", "Street", "Town"], ["Nord AB", "Kajgatan 4", "411 04 Göteborg"]
    text = read(row_by_row(lines(labels, 100) + lines(values, 100, 300)))
    assert re.search(r"Street\W+Kajgatan", text)


def test_labels_stay_beside_their_values():
    rows = [f"Name of the {n} witness      Somebody from the {n} house" for n in ("1st", "2nd")]
    text = read(lines(rows * 2, 100))
    assert len(re.findall(r"witness\W+Somebody", text)) == 4


def test_text_drawn_late_over_a_gap_is_read_in_its_line():
    words = lines(["The price is       in all.", "Delivery is in June."], 100)
    assert read(words + line("6,200", 100, 115)).startswith("The price is 6,200 in all.\n")


def test_cells_drawn_one_by_one_stay_whole():
    words = lines(["Number of", "member states"], 100) + lines(["Share of", "the total"], 100, 110)
    assert read(words).split() == [word.text for word in words]


def test_a_correction_follows_the_text_that_it_hides():
    words = line("Price:", 100) + line("9,900", 100, 90, styles=("hidden",)) + line("Paid", 130)
    assert read(words + line("6,200", 100, 90)) == "Price: [hidden: 9,900] 6,200\n\nPaid"


def test_a_table_stays_between_its_paragraphs():
    rows = [f"{name:12}{n:<12}{n * 7}" for n, name in enumerate(["Ewes", "Rams", "Lambs", "All"])]
    text = read(prose(RIVER, 100) + lines(rows, 170) + prose(TOWN, 250))
    assert re.fullmatch(rf"{RIVER}\n\n[^\n]*Ewes.*21[^\n]*\n\n{TOWN}", text, re.DOTALL)


@pytest.mark.parametrize("seed", range(60))
def test_every_word_is_in_exactly_one_place(seed):
    chance, words = random.Random(seed), []
    for _ in range(chance.randrange(1, 8)):
        left, top = chance.choice([50, 60, 250, 450]), chance.choice([100, 106, 200, 300])
        size, is_bold = chance.choice([0, 7, 10, 10, 10, 16]), chance.random() < 0.2
        for row in range(chance.randrange(1, 9)):
            names = [f"w{len(words) + n}x" for n in range(chance.randrange(1, 8))]
            text = chance.choice(["", "", "", "• ", "a) "]) + chance.choice([" ", "    "]).join(
                names
            )
            words += line(text, top + 12 * row, left, size, is_bold=is_bold)
    words = [word._replace(is_joined=chance.random() < 0.05) for word in words]
    words = chance.choice([words, row_by_row(words), chance.sample(words, len(words))])
    given = Counter(word.text for word in words if word.text != "•")
    assert Counter(re.findall(r"w\d+x|a\)", read(words))) == given


def test_a_long_gutter_is_not_followed_again_from_every_line(monkeypatch):
    followed, steps = order._followed, []

    def counted(lines, start, gutter):
        end, middle = followed(lines, start, gutter)
        steps.append(end - start)
        return end, middle

    monkeypatch.setattr(order, "_followed", counted)
    order.in_columns([order.Line(line("Name     Value", 12 * row)) for row in range(1000)])
    assert 1000 <= sum(steps) < 5000


def test_numbers_at_the_end_and_the_start_of_lines_stay_apart():
    texts = ["The ships that came into the harbour in that year were 120", "350 left it again."]
    assert read(lines(texts, 100)) == "\n".join(texts)


def test_an_answer_drawn_late_joins_its_label():
    words = line("Name:", 100) + line("Signed in Leith.", 200) + line("Ada", 100, left=85)
    assert read(words) == "Name: Ada\n\nSigned in Leith."


def test_a_stamp_that_runs_up_the_margin_is_no_heading():
    stamp = Word("Preprint", 10, 100, 30, 180, 20)
    assert "#" not in read([stamp, *prose(RIVER, 200)])
