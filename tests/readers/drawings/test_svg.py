import base64
import io

import pytest
from make_media import image, source
from PIL import Image

from filecontent.convert.pictures import image_facts
from filecontent.convert.reading import reading_for
from filecontent.errors import DamagedFileError, FileError
from filecontent.readers.drawings import svg
from filecontent.readers.images.frames import facts, fit
from filecontent.readers.images.values import ImageLimits

GREEN = '<rect width="100%" height="100%" fill="#00ff00"/>'


def drawing(content, attributes='xmlns="http://www.w3.org/2000/svg" width="20" height="10"'):
    return source(f"<svg {attributes}>{content}</svg>".encode())


def pixels(holder):
    return Image.open(io.BytesIO(holder.payload.data)).convert("RGB")


def test_source_without_embedded_data_and_a_picture_with_it():
    data = base64.encodebytes(image(8, 8)).decode()
    embedded = f'<image width="20" height="10" href="data:image/png;base64,{data}"/>'
    file = drawing(f"<title>Größe</title>{embedded}")
    text, picture = reading_for(file).parts
    assert "Größe" in text and 'href="[embedded image/png data]"' in text
    assert not picture.is_page
    assert pixels(svg.rasterised(file)).getpixel((400, 50)) == (255, 0, 0)


@pytest.mark.parametrize(
    "attributes",
    ['viewBox="0 0 2 1"', 'width="2000000" height="1000000"', 'width="2cm" height="1cm"'],
)
def test_any_size_is_drawn_at_one_size_and_can_be_fitted(attributes):
    file = drawing(GREEN, attributes)
    assert (facts(file).width, facts(file).height) == (1400, pytest.approx(700, abs=10))
    result = fit(file, ImageLimits(frozenset({"image/png"}), max_side=100))
    assert (result.width, pixels(result).getpixel((5, 5))) == (100, (0, 255, 0))


def test_other_files_are_not_read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    targets = [tmp_path / "a.png", "a.png", "#a.png"]
    for target in targets:
        (tmp_path / target).write_bytes(image(8, 8))
    links = "".join(f'<image width="20" height="10" href="{target}"/>' for target in targets)
    inner = drawing(links).payload.base64
    links += f'<image width="20" height="10" href="data:image/svg+xml;base64,{inner}"/>'
    links += '<filter id="f"><feImage href="#a.png"/></filter>'
    links += '<rect width="20" height="10" fill="#00ff00" filter="url(#f)"/>'
    assert pixels(svg.rasterised(drawing(GREEN + links))).getcolors() == [(980_000, (0, 255, 0))]


def test_a_truncated_drawing():
    with pytest.raises(DamagedFileError, match="cut short"):
        reading_for(source(drawing(GREEN).payload.data[:-9]))


def test_nesting_that_would_crash_the_renderer_is_an_error(capfd):
    with pytest.raises(FileError, match="nested too deeply"):
        image_facts(drawing("<g>" * 5000 + GREEN + "</g>" * 5000))
    assert capfd.readouterr().err == ""


def test_the_deepest_nesting_that_is_allowed_is_drawn():
    assert image_facts(drawing("<g>" * 254 + GREEN + "</g>" * 254)).width == 1400


@pytest.mark.parametrize("start", ["data:#,", "data:image/png#;base64,", "#"])
def test_a_path_that_opens_like_a_data_url_is_not_followed(start, tmp_path):
    """Windows resolves ".." without looking whether the folder before it exists."""
    (tmp_path / "a.png").write_bytes(image(8, 8))
    target = start + "/.." * 40 + "/" + "/".join((tmp_path / "a.png").parts[1:])
    file = drawing(f'{GREEN}<image width="20" height="10" href="{target}"/>')
    assert "a.png" not in svg._self_contained(file.payload.data.decode())
    assert pixels(svg.rasterised(file)).getcolors() == [(980_000, (0, 255, 0))]
