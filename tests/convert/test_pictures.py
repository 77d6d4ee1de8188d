import gc
import io
import os
import pickle
import subprocess
import sys
import weakref
from functools import partial

import pytest
from make_documents import zipped
from make_media import image, pdf, saved, source
from PIL import Image

from filecontent import FileContent, limits, workers
from filecontent.convert import pictures
from filecontent.convert.pictures import Shot, image_facts, rendered, thumbnail
from filecontent.data.blob import Blob
from filecontent.data.payload import Payload
from filecontent.document.model import Embedded, Page, Zipped
from filecontent.errors import ConversionError, DamagedFileError, LimitError
from filecontent.readers.images.values import ImageFacts, ImageLimits

ANY_SIZE = ImageLimits(frozenset({"image/png", "image/jpeg"}))
SMALL = ImageLimits(ANY_SIZE.types, max_side=16)


@pytest.fixture
def jobs(monkeypatch):
    """The jobs that have been started."""
    started, run_each = [], workers.run_each
    monkeypatch.setattr(workers, "run_each", lambda new, **_: started.extend(new) or run_each(new))
    return started


def whole(file, limits=ANY_SIZE):
    return rendered([Shot(file, (Page(0),), limits)])[0]


def opened(holder):
    return Image.open(io.BytesIO(holder.payload.data))


def plain(colour):
    return Embedded(saved(Image.new("RGB", (50, 40), colour)))


def test_an_image_that_fits_is_the_very_same_payload():
    file = source(image(64, 48))
    assert whole(file).payload is whole(file).payload is file.payload
    assert image_facts(file) == ImageFacts(64, 48, 1, False)


def test_results_and_damage_are_remembered(jobs):
    file, cut = source(image(64, 48)), source(image(64, 48)[:-20])
    assert whole(file, SMALL) is whole(file, SMALL)
    assert type(whole(cut)) is type(whole(cut)) is DamagedFileError
    assert len(jobs) == 2


def test_a_limit_that_is_raised_lets_the_image_through(monkeypatch):
    file = source(image(64, 48))
    with monkeypatch.context() as lowered:
        lowered.setattr(limits, "MAX_PIXELS", 100)
        assert isinstance(whole(file), LimitError)
    assert whole(file).width == 64


def test_the_least_used_results_make_room(jobs, monkeypatch):
    monkeypatch.setattr(pictures, "_MAX_REMEMBERED_BYTES", 3000)
    file = source(image(64, 48))
    for side in (10, 11, 10, 12, 10, 11):
        whole(file, ImageLimits(ANY_SIZE.types, max_side=side))
    assert len(jobs) == 4


@pytest.mark.parametrize("end", [None, -20])
def test_what_is_remembered_does_not_keep_the_file_alive(end):
    gc.disable()
    try:
        file = source(image(64, 64)[:end])
        whole(file), whole(file, SMALL)
        payload = weakref.ref(file.payload)
        del file
        assert payload() is None
    finally:
        gc.enable()


def test_an_embedded_picture_travels_without_its_file(jobs):
    picture = plain("red")
    [result] = rendered([Shot(source(bytes(100_000)), (picture,), ANY_SIZE)])
    assert result.payload.data is picture.data
    assert len(pickle.dumps(jobs[0])) < 5000


def test_a_picture_that_crashes_its_worker_names_its_file(monkeypatch):
    bad, job = plain("blue"), pictures._job
    crash = partial(os._exit, 1)
    monkeypatch.setattr(pictures, "_job", lambda shot: crash if bad in shot.pictures else job(shot))
    named = {"good.docx": plain("red"), "bad.docx": bad}
    shots = [Shot(Blob(Payload(b"x"), None, name), (one,), SMALL) for name, one in named.items()]
    with pytest.raises(ConversionError, match=r"bad\.docx"):
        rendered(shots)


def test_a_zipped_picture():
    file = source(zipped({"media/a.png": image(64, 48)}))
    [result] = rendered([Shot(file, (Zipped("media/a.png"),), SMALL)])
    assert opened(result).size == (16, 12)


def test_side_by_side_in_reading_order_without_what_cannot_be_decoded():
    red, blue, white, cut = *map(plain, ("red", "blue", "white")), Embedded(image(9, 9)[:-20])
    groups = [(red, cut, blue, white), (red, blue), (cut, red), (cut, cut)]
    three, two, one, none = rendered([Shot(source(b"x"), group, ANY_SIZE) for group in groups])
    assert [opened(made).size for made in (three, two, one)] == [(116, 96), (116, 40), (50, 40)]
    colours = [opened(three).getpixel(at) for at in ((9, 9), (58, 9), (99, 9), (9, 90))]
    assert colours == [(255, 0, 0), (96, 96, 96), (0, 0, 255), (255, 255, 255)]
    assert (three.omitted, two.omitted, type(none)) == ((cut,), (), DamagedFileError)


@pytest.mark.parametrize(("data", "size"), [(image(64, 48), (32, 24)), (pdf(), (25, 32))], ids=len)
def test_a_thumbnail(data, size):
    assert opened(thumbnail(FileContent.from_bytes(data), (32, 32))).size == size


def test_the_caller_never_imports_pillow():
    program = (
        "import sys; from filecontent import FileContent\n"
        "from filecontent.convert.pictures import thumbnail\n"
        "thumbnail(FileContent.from_bytes(sys.stdin.buffer.read()), (8, 8))\n"
        "assert 'PIL' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], input=image(64, 48, "WEBP"), check=True)
