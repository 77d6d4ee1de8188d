import random

from filecontent.document.layout.tables import find_tables
from filecontent.document.layout.words import Rule, Word
from filecontent.document.model import Document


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


def test_the_values_over_bars_are_no_table():
    words = page("|||24.8|25.3||24.5||", "20|16.7|23.3|23.1|16.0|23.6|20.3|22.6|23.8")
    assert found(words) == ([], words)


def at(left, y, text, size=10):
    return Word(text, left, y, left + size / 2 * len(text), y + size, size)


def only_table(words, rules=()):
    (table,), _ = find_tables(words, rules, lambda cell: " ".join(word.text for word in cell))
    return table


def shade(top, *xs):
    sides = [Rule(x, top, x, top + 14) for x in xs]
    return [*sides, *(Rule(xs[0], y, xs[-1], y) for y in (top, top + 14))]


def test_shaded_rows_keep_their_header_and_their_cells():
    lines = ["Crop|North|South", "Oats|10|21", "Rye|35|47", "Peas|52|68", "Flax|7|81", "Hay|9|3"]
    rules = [rule for top in (12, 40, 68) for rule in shade(top, -5, 95, 195, 295)]
    rules.append(Rule(195, 12, 195, 82))
    assert found(page(*lines), rules) == ([lines], [])


def test_signs_stay_with_their_figures():
    words = page("Item|Sum|Share")
    for y, name, figure in (14, "Pay", "(1,200"), (28, "Rent", "(3,400"), (42, "Post", "(5,600"):
        words += [at(0, y, name), at(100, y, "$"), at(140, y, figure), at(200, y, "12")]
        words.append(at(220, y, "%"))
    words += [at(171, y, ")") for y in (14, 28, 42)]
    assert only_table(words).table.rows()[1] == ["Pay", "$ (1,200 )", "12 %"]


def test_a_note_mark_drawn_last_makes_no_column():
    words = [*page("Item|Sum", "Pay|10", "Long lease|20", "Rent|35"), at(15, 13, "(a)", 7)]
    assert found(words)[0] == [["Item|Sum", "Pay (a)|10", "Long lease|20", "Rent|35"]]


def test_a_centred_heading_is_written_over_each_of_its_columns():
    rows = ["Shop|In|Out|Net|In|Out|Net", "Mill|9|4|5|8|1|7", "Quay|7|1|6|9|7|2", "Elm|5|2|3|6|1|5"]
    words = [at(195, -14, "East"), at(495, -14, "West"), *page(*rows)]
    table = only_table(words)
    top = Document.of([table.table]).markdown().splitlines()[0]
    assert top == "| Shop | East | East | East | West | West | West |"
    assert not table.is_doubtful


def test_a_subheading_is_a_row():
    lines = ["Item|In|Out", "Pay|10|25", "Rent|20|45", "", "Other costs:", "Post|35|8", "Ink|4|16"]
    assert found(page(*lines))[0] == [[*lines[:3], "Other costs:||", *lines[-2:]]]


def test_a_new_header_begins_a_new_table():
    first = ["Item|101|102", "Pay|1.5|2.5", "Rent|2.0|4.5"]
    second = ["Stock|101|102", "Ink|3.5|8.0", "Tape|4.1|1.6"]
    assert found(page(*first, "", *second))[0] == [first, second]


def test_cells_drawn_one_by_one_keep_their_wrapped_lines():
    words = page("Name|Town|Job")
    for y in (14, 42, 70):
        words += [at(0, y, "Ada"), at(0, y + 14, "Lund"), at(100, y, "New")]
        words += [at(100, y + 14, "Ross"), at(200, y, "Cook")]
    assert found(words)[0] == [["Name|Town|Job", *["Ada Lund|New Ross|Cook"] * 3]]


def test_a_rule_parts_words_that_nearly_touch():
    rules = [Rule(-5, y, 195, y) for y in (-2, 12, 26)] + [
        Rule(x, -2, x, 26) for x in (-5, 99, 195)
    ]
    words = [at(60, 0, "Quantity"), at(102, 0, "Price"), at(0, 14, "3"), at(102, 14, "450")]
    assert found(words, rules)[0] == [["Quantity|Price", "3|450"]]


def test_dates_beside_a_text_are_no_table():
    duties = "Planned the night rota and trained the drivers"
    lines = ["Manager|||2020 - 2023", duties, "Clerk|||2017 - 2020", duties, "Cook|||2011 - 2017"]
    assert found(page(*lines))[0] == []


def test_an_axis_with_values_beside_it_is_no_table():
    assert found(page("40||38", "30|27|", "20||", "10|9|12", "0|Mill|Quay"))[0] == []


def test_two_figures_in_one_cell_are_doubtful():
    words = page("Item|Sum", "Pay|1,000,000,000,000.00", "Rent|2,000,000,000,000.00", "Ink|5")
    assert not only_table(words).is_doubtful
    words += [at(100, -14, "7"), at(180, -14, "9")]
    assert only_table(words).is_doubtful


def test_three_rows_of_words_with_empty_cells():
    lines = ["oak|elm|", "ash|yew|fir", "lime||box"]
    assert found(page(*lines)) == ([lines], [])
