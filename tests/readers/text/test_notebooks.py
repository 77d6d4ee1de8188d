import base64
import json

import pytest
from make_documents import dot, reading_of, text_of

from filecontent.errors import DamagedFileError

PNG = base64.encodebytes(dot()).decode()


def notebook(*cells):
    about = {"language_info": {"name": "python"}}
    return json.dumps({"nbformat": 4, "metadata": about, "cells": cells}).encode()


def with_output(output):
    return notebook(
        {"cell_type": "code", "source": ["f()"], "execution_count": 7, "outputs": [output]}
    )


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ({"text": ["1%\r", "\x1b[32m100%\x1b[0m\r\n"]}, "```\n100%\n```"),
        ({"ename": "E", "evalue": "no", "traceback": ["\x1b[31mE\x1b[0m: no"]}, "```\nE: no\n```"),
        ({"data": {"image/png": PNG, "text/plain": "<Figure size 1x1>"}}, "<picture 1>"),
        ({"data": {"text/html": "<b>42</b>", "text/plain": "42"}}, "42"),
    ],
)
def test_each_output_is_shown_once(output, expected):
    before, _, after = text_of(with_output(output), "a.ipynb").partition("[Output]")
    assert before.strip() == "[Cell 1, In [7]]\n\n```python\nf()\n```"
    assert after.strip() == expected


def test_a_picture_attached_to_a_cell():
    cell = {"cell_type": "markdown", "source": "See ![Dot](attachment:a%20b.png)"}
    data = notebook(cell | {"attachments": {"a b.png": {"image/png": PNG}}})
    assert reading_of(data, "a.ipynb").figures[0].picture.data == dot()


def test_an_interactive_chart_is_reported():
    data = with_output({"data": {"application/vnd.plotly.v1+json": {}}})
    assert reading_of(data, "a.ipynb").lost == ("interactive charts and widgets",)


def test_format_3():
    cell = {"cell_type": "code", "input": "f()", "language": "r", "outputs": [{"png": PNG}]}
    data = json.dumps({"nbformat": 3, "worksheets": [{"cells": [cell]}]}).encode()
    assert text_of(data, "a.ipynb").endswith("```r\nf()\n```\n\n[Output]\n<picture 1>")


def test_json_of_another_shape_is_damaged():
    with pytest.raises(DamagedFileError):
        reading_of(notebook(3), "a.ipynb")
