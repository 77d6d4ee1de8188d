import pytest
from bodies import asking, file
from make_media import image

from filecontent import Profile, prepare, workers
from filecontent.errors import DamagedFileError

ROOM = 600_000
PROFILE = Profile.of("anthropic").replace(max_request_bytes=ROOM * 4 // 3, max_image_side=400)


def photos(count):
    return [file(image(500 + n, 500, "JPEG", noise=True, quality=95)) for n in range(count)]


def sizes(history, profile=PROFILE):
    return [
        media.payload.size
        for media in prepare(history, "anthropic/m", profile=profile)._fitted.media()
    ]


@pytest.mark.parametrize("in_one_message", [True, False])
def test_too_many_photos_are_encoded_once_and_share_the_room(in_one_message, monkeypatch):
    files, counts, run_each = photos(8), [], workers.run_each

    def counting(jobs, **options):
        counts.append(len(jobs))
        return run_each(jobs, **options)

    monkeypatch.setattr(workers, "run_each", counting)
    monkeypatch.setattr(workers, "run", None)
    made = sizes(asking(*files) if in_one_message else [m for f in files for m in asking(f)])
    assert counts == [8]
    assert 0.75 * ROOM / 8 < min(made) <= max(made) <= ROOM / 8


def test_photos_that_need_little_leave_their_share_to_the_others():
    padded = [file(image(500 + n, 500, "JPEG") + bytes(200_000)) for n in range(6)]
    detailed = photos(2)
    unlimited = PROFILE.replace(max_request_bytes=None)
    assert sizes(asking(*padded, *detailed))[6:] == sizes(asking(*detailed), unlimited)


def test_a_damaged_photo_is_named():
    [whole] = photos(1)
    with pytest.raises(DamagedFileError, match=r"half\.jpg.*cut short"):
        sizes(asking(whole, file(whole.data[:5000], "half.jpg")))
