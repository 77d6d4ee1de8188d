from io import BytesIO

import olefile

from filecontent.data.media_types import names
from filecontent.readers.office import ole
from filecontent.readers.office.compound import compound_file


def test_olefile_reads_back_every_stream():
    sizes = (0, 1, 64, 4095, 4096, 5_000_000)
    streams = {
        ("In", "Deep", str(size)): b"abc" * (size // 3) + b"x" * (size % 3) for size in sizes
    }
    streams["Top",] = b"top"
    file = olefile.OleFileIO(BytesIO(compound_file(streams)), olefile.DEFECT_INCORRECT)
    assert {tuple(path): file.openstream(path).read() for path in file.listdir()} == streams


def test_a_workbook_in_a_documents_folder_becomes_a_file():
    outer = compound_file({("WordDocument",): b"w", ("ObjectPool", "_1", "Workbook"): b"cells"})
    (inner,) = ole.embedded_objects(ole.open_ole(outer), lost := [])
    assert (inner.blob.mime_type, lost) == (names.XLS, [])
    assert ole.stream(ole.open_ole(inner.blob.payload.data), "Workbook") == b"cells"


def test_rich_text_in_a_contents_stream_becomes_a_file():
    (inner,) = ole.embedded_object(compound_file({("Contents",): rb"{\rtf1 Harbour}"}), "a", [])
    assert inner.blob.name == "a.rtf"
