from make_documents import (
    WORD_NAMESPACES,
    raw_docx,
    text_of,
)


def test_smart_art_gives_its_text():
    drawing = 'xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main"'
    points = "".join(f"<pt><t><a:p><a:r><a:t>{x}</a:t></a:r></a:p></t></pt>" for x in "AB")
    data = raw_docx(
        '<w:p><w:r><w:drawing><relIds r:dm="diagramData"/></w:drawing></w:r></w:p>',
        diagramData=f"<dataModel {drawing} {WORD_NAMESPACES}>{points}</dataModel>".encode(),
    )
    assert text_of(data) == "Diagram: A; B"
