import base64

import pytest
from make_documents import dot, reading_of, text_of

URL = "data:image/png;base64," + base64.b64encode(dot()).decode()


@pytest.mark.parametrize(
    "source",
    [
        f"![Dot]({URL})\n\nafter",
        f'![Dot](<{URL}> "title")\n\nafter',
        f"![Dot]({URL[:40]}\n{URL[40:]})\n\nafter",
        f"![Dot][One]\n\nafter\n\n[one]: <{URL}>",
        f"![Dot]\n\nafter\n\n[dot]: {URL}\n",
        f"<img width=3 src='{URL}' alt=\"Dot\">\n\nafter",
    ],
)
def test_a_data_url_becomes_a_picture(source):
    data = f"# Before\n\n{source}".encode()
    assert text_of(data, "a.md") == "# Before\n<picture 1: Dot>\nafter"
    assert reading_of(data, "a.md").figures[0].picture.data == dot()


def test_the_rest_stays_as_it_is():
    source = f"  *a*  \n![b](b.png) `![c]({URL})`\n\n```html\n<img src='{URL}'>\n```\n"
    assert text_of(source.encode(), "a.md") == source


def test_a_damaged_picture_is_reported():
    assert "damaged" in reading_of(b"a ![b](data:image/png;base64,A)", "a.md").lost[0]
