import struct

import pytest
from make_documents import compound

from filecontent.data.media_types.ole_file import OleFile
from filecontent.errors import DamagedFileError
from filecontent.readers.office import ole
from filecontent.readers.office.compound import compound_file

A, B, C = (letter * 4096 for letter in (b"a", b"b", b"c"))
END = 0xFFFFFFFE


def chained(*following):
    """A stream of three sectors, with these as the start of the table."""
    data = bytearray(compound_file({("Text",): A + B + C}))
    struct.pack_into("<3I", data, len(data) - 4096, *following)
    return OleFile(bytes(data))


def test_streams_of_every_size_are_found_in_any_case():
    streams = {str(size): (bytes(range(251)) * 300)[:size] for size in (0, 65, 4095, 4096, 70_000)}
    file = OleFile(compound({"Folder": streams}))
    assert {name: ole.stream(file, "FOLDER", name) for name in streams} == streams
    assert not file.exists("65")


def test_a_stream_whose_sectors_are_out_of_order():
    assert ole.stream(chained(2, END, 1), "Text") == A + C + B


@pytest.mark.parametrize("following", [(1, 0, END), (1, END, END), (1, 900, END)])
def test_a_chain_that_circles_or_ends_early_is_damage(following):
    with pytest.raises(DamagedFileError):
        ole.stream(chained(*following), "Text")


def test_a_cut_in_a_streams_middle_does_not_shift_the_rest():
    data = bytearray(compound_file({("Text",): A + B + C[:10]}))
    struct.pack_into("<6I", data, len(data) - 4096, 5, END, END, END, END, 2)
    with pytest.raises(DamagedFileError):
        ole.stream(OleFile(bytes(data) + B[:-100]), "Text")


def test_a_directory_that_breaks_off_is_not_taken_for_a_short_one():
    data = bytearray(compound_file({(str(number),): b"" for number in range(40)}))
    struct.pack_into("<I", data, len(data) - 4096, 0xFFFFFFFF)
    with pytest.raises(ValueError, match="breaks off"):
        ole.open_ole(bytes(data))


def test_a_table_that_the_header_lists_only_in_part():
    content = b"x" * 512 * 128 * 109 + b"beyond"
    count = len(content) // 512 + 1
    directory, more, tables = count, count + 1, range(count + 2, count + 112)
    header = bytearray(compound({})[:76]) + struct.pack("<109I", *tables[:109])
    struct.pack_into("<I16xI", header, 48, directory, more)
    entry = struct.Struct("<64sHBx3I36xIQ").pack
    sectors = (
        content.ljust(count * 512),
        entry(b"", 0, 5, END, END, 1, END, 0),
        entry(b"T", 4, 2, END, END, END, 0, len(content)).ljust(384, b"\0"),
        struct.pack("<I", tables[109]).ljust(512, b"\xff"),
        struct.pack(f"<{count + 1}I", *range(1, count), END, END).ljust(110 * 512, b"\xff"),
    )
    assert ole.stream(OleFile(bytes(header) + b"".join(sectors)), "T") == content
