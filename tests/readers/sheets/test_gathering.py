from filecontent.readers.sheets.sheet import Gathered
from filecontent.readers.sheets.styles import PLAIN, CellStyle


def test_a_cell_that_is_written_again_has_its_last_value():
    cells = Gathered({1: CellStyle.of("0%", PLAIN)}, {})
    cells.add_number(0, 0, 0, 1.0)
    cells.rows[0][0] = "text"
    cells.add_number(0, 1, 1, 2.0)
    cells.add_number(0, 1, 0, 3.0)
    cells.add_number(0, 2, 1, 0.5)
    cells.spell_numbers()
    assert cells.rows == {0: {0: "text", 1: "3", 2: "50%"}}
