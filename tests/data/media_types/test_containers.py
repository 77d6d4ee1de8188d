import struct
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from make_documents import compound, zipped

from filecontent.data.media_types import names
from filecontent.data.media_types.containers import ole_type, zip_type

OLE = compound({"WordDocument": b"a", "ObjectPool": {"Workbook": b"b"}})
ZIP = zipped({"mimetype": names.ODT, "content.xml": "<a/>"})


def test_only_the_streams_at_the_root_tell_an_ole_files_type():
    assert ole_type(OLE) == names.DOC
    assert ole_type(compound({"ObjectPool": {"Workbook": b"b"}})) is None


def test_an_ole_file_whose_chains_never_end():
    data = bytearray(OLE[:512] + bytes(1024))
    struct.pack_into("<2I", data, 44, 0xFFFFFFF0, 0)
    struct.pack_into("<3I", data, 68, 0, 0xFFFFFFF0, 0)
    assert ole_type(bytes(data)) is None


def test_a_huge_zip_directory_is_not_listed():
    members = {f"word/{n}{'x' * 60_000}": "" for n in range(80)}
    assert zip_type(zipped(members | {"[Content_Types].xml": ""})) == names.ZIP


def test_a_label_that_could_unpack_without_bound_is_not_read():
    assert zip_type(ZIP) == names.ODT
    assert zip_type(zipped({"mimetype": names.ODT}, zipfile.ZIP_BZIP2)) == names.ZIP


@pytest.mark.parametrize(("whole", "tell"), [(OLE, ole_type), (ZIP, zip_type)], ids=["ole", "zip"])
@given(changes=st.lists(st.tuples(st.integers(0, 9999), st.integers(0, 255)), max_size=6))
def test_damage_raises_nothing(whole, tell, changes):
    data = bytearray(whole)
    for at, value in changes:
        data[at % len(data)] = value
    assert tell(bytes(data)) in (None, names.ZIP, names.ODT, names.DOC, names.XLS)
