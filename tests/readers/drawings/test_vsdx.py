from packages import package, relationship

from filecontent import to_text
from filecontent.readers.office.package import R

PAGE = """<PageContents><Shapes>
<Shape ID="1"><Cell N="PinY" V="1"/><Text>Ship</Text></Shape>
<Shape ID="2"><Cell N="PinY" V="5"/><Text>Pa<cp/>id?</Text></Shape>
<Shape ID="3"><Cell N="EndArrow" V="4"/><Text>yes</Text></Shape>
</Shapes><Connects>
<Connect FromSheet="3" FromCell="BeginX" ToSheet="2"/>
<Connect FromSheet="3" FromCell="EndX" ToSheet="1"/>
</Connects></PageContents>"""


def test_shapes_are_read_from_the_top_and_connectors_name_their_ends():
    page = f'<Page Name="Flow"><Rel xmlns:r="{R[1:-1]}" r:id="r"/></Page>'
    members = {
        "_rels/.rels": relationship("document", "visio/document.xml"),
        "visio/document.xml": "<VisioDocument/>",
        "visio/_rels/document.xml.rels": relationship("pages", "pages.xml"),
        "visio/pages.xml": f"<Pages>{page}</Pages>",
        "visio/_rels/pages.xml.rels": relationship("page", "page1.xml"),
        "visio/page1.xml": PAGE,
    }
    text = to_text(package(members))
    assert "Flow\n\nPaid?\n\nShip" in text
    assert "Paid? → Ship: yes" in text
