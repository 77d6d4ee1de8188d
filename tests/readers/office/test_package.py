import pytest
from make_documents import (
    docx,
    dot,
    odf,
    pptx,
    reading_of,
    text_of,
    unzipped,
    zipped,
)

from filecontent.errors import DamagedFileError

MANIFEST = {"META-INF/manifest.xml": '<manifest><file-entry full-path="styles.xml"/></manifest>'}


@pytest.mark.parametrize(
    ("build", "missing"),
    [
        (lambda: docx("words", dot()), "word/media/"),
        (lambda: docx("words", dot()), "word/_rels/"),
        (lambda: docx("words"), "word/numbering"),
        (lambda: pptx("words", notes="n"), "ppt/notesSlides/"),
        (lambda: pptx("words"), "ppt/slideLayouts/"),
        (lambda: odf("text", "<text:p>words</text:p>", files=MANIFEST), "styles.xml"),
    ],
)
def test_a_missing_part_is_reported_and_the_rest_is_read(build, missing):
    parts = {path: part for path, part in unzipped(build()).items() if missing not in path}
    reading = reading_of(zipped(parts))
    assert "words" in reading.parts[0]
    assert "does not hold" in reading.lost[0]


def test_equal_pictures_under_two_names_are_one():
    frame = '<text:p>a<draw:frame><draw:image xlink:href="{}"/></draw:frame></text:p>'.format
    data = odf("text", frame("a.png") + frame("b.png"), files={"a.png": dot(), "b.png": dot()})
    assert text_of(data) == "a\n<picture 1>\na\n\n[picture 1 again]"


@pytest.mark.parametrize(
    ("build", "path"),
    [
        (lambda: docx("a"), "word/document.xml"),
        (lambda: pptx("a"), "ppt/slides/slide1.xml"),
        (lambda: odf("text", ""), "content.xml"),
    ],
)
def test_malformed_xml_is_damage(build, path):
    parts = unzipped(build())
    with pytest.raises(DamagedFileError):
        reading_of(zipped(parts | {path: parts[path][:-9]}))
