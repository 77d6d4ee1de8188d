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
        ["|".join(cell and cell.blocks[0].text for cell in row) for row in each.table.rows]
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
