import random

from filecontent.document.layout.tables import find_tables
from filecontent.document.layout.words import Rule, Word


def page(*lines):
    return [
        Word(text, 100 * x, 14 * y, 100 * x + 5 * len(text), 14 * y + 10, 10)
        for y, line in enumerate(lines)
        for x, text in enumerate(line.split("|"))
        if text
    ]


def found(words, rules=()):
    tables, rest = find_tables(words, rules, lambda cell: " ".join(word.text for word in cell))
    texts = [
        ["|".join(cell and cell.blocks[0].text for cell in row) for row in each.table.cells]
        for each in tables
    ]
    return texts, rest


def test_empty_cells_keep_their_column():
    lines = ["Payee|Out|In", "Mill|85.00|", "Harbour||310.00", "Pine|4.00|40.00"]
    assert found(page(*lines)) == ([lines], [])


def test_a_grid_joins_wrapped_lines():
    rules = [Rule(-5, y, 195, y) for y in (-2, 12, 40)] + [
        Rule(x, -2, x, 40) for x in (-5, 95, 195)
    ]
    words = page("Term|Sense", "Ash|A grey", "|Powder")
    assert found(words, rules) == ([["Term|Sense", "Ash|A grey Powder"]], [])


def test_a_list_is_no_table():
    words = page("1.|Wash", "2.|Dry", "3.|Fold")
    assert found(words) == ([], words)


def test_every_word_is_in_one_place():
    chance = random.Random(1)
    for _ in range(200):
        lines = [
            "|".join(
                chance.choice(["", f"{y}.{x}", f"w{y}x{x}" * 2, f"W{y}x{x}"]) for x in range(5)
            )
            for y in range(8)
        ]
        rules = [Rule(-5, 14 * y - 2, 495, 14 * y - 2) for y in range(9) if chance.random() < 0.5]
        rules += [Rule(x, -2, x, 110) for x in range(-5, 500, 100) if chance.random() < 0.4]
        words = page(*lines)
        tables, rest = found(words, rules)
        placed = " ".join(row for rows in tables for row in rows).replace("|", " ").split()
        assert sorted(placed + [word.text for word in rest]) == sorted(w.text for w in words)


def test_a_column_without_row_rules_keeps_its_labels():
    lines = ["Cost|Sum", "Pay|10", "Rent|20", "Travel|30", "Post|40"]
    rules = [Rule(-5, y, 195, y) for y in (-2, 12, 68)] + [
        Rule(95, y, 195, y) for y in (26, 40, 54)
    ]
    rules += [Rule(x, -2, x, 68) for x in (-5, 95, 195)]
    assert found(page(*lines), rules) == ([lines], [])


def test_notes_drawn_between_rows_do_not_cut_a_table():
    lines = ["Year|Sum", *(f"{2000 + n}|{n * n}" for n in range(12))]
    words = page(*lines)
    notes = [
        Word("A long note on the sums above", 0, y, 190, y + 10, 10) for y in range(230, 320, 14)
    ]
    assert found(words[14:] + notes + words[:14]) == ([lines], notes)


def test_widely_justified_prose_is_no_table():
    words = page("when|they|came|back", "from|that|long|walk", "they|were|very|cold")
    assert found(words) == ([], words)


def test_dot_leaders_are_left_out():
    words = page("Item|Sum", "Pay........|10", "Wait...|20", "Rent|30", ".....|40")
    assert found(words)[0] == [["Item|Sum", "Pay|10", "Wait...|20", "Rent|30", ".....|40"]]


def test_labelled_panels_are_doubtful():
    words = [Word("Spain", x, y, x + 25, y + 10, 10) for y in (5, 105) for x in (5, 105)]
    rules = [rule for at in (0, 100, 200) for rule in (Rule(0, at, 200, at), Rule(at, 0, at, 200))]
    (panels,), _ = find_tables(words, rules, lambda cell: cell[0].text)
    assert panels.is_doubtful


def test_the_values_over_bars_are_doubtful():
    words = page("|||24.8|25.3||24.5||", "20|16.7|23.3|23.1|16.0|23.6|20.3|22.6|23.8")
    (bars,), _ = find_tables(words, (), lambda cell: cell[0].text)
    assert bars.is_doubtful
