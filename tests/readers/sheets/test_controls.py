from filecontent.readers.runs import remark
from filecontent.readers.sheets.zipped import legacy_controls


def test_a_checkbox_has_its_place_its_state_and_its_caption():
    markup = (
        '<v:shape id="a"><v:textbox><div>Paid<br>in full</div></v:textbox>'
        '<x:ClientData ObjectType="Checkbox"><x:Anchor>\n 2, 14, 3, 6</x:Anchor>'
        "<x:Checked>1</x:Checked></x:ClientData></v:shape>"
        '<v:shape id="b"><x:ClientData ObjectType="Note"/></v:shape>'
    )
    assert list(legacy_controls(markup)) == [remark("Checkbox at C4: ☒ Paid in full")]
