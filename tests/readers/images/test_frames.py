import io
import random
import struct
import sys
import zlib
from contextlib import suppress

import pytest
from corpus import ENTRIES, FOLDER, needs_corpus
from make_media import heic_of_three, image, saved, scan, source
from PIL import Image, ImageChops, ImageCms, ImageFile, ImageOps, PngImagePlugin

from filecontent import limits
from filecontent.document.losses import Loss
from filecontent.errors import (
    DamagedFileError,
    DoesNotFitError,
    LimitError,
    MissingExtraError,
    UnsupportedFileError,
)
from filecontent.readers.budget import Budget
from filecontent.readers.images import colours, encoders
from filecontent.readers.images import frames as reader
from filecontent.readers.images.frames import facts, fit, page
from filecontent.readers.images.values import ImageFacts, ImageLimits

TYPES = frozenset({"image/png", "image/jpeg"})
ANY_SIZE = ImageLimits(TYPES)
FORMATS = ["PNG", "JPEG", "GIF", "WEBP", "TIFF", "BMP", "AVIF"]
RED, BLUE = pytest.approx((255, 0, 0), abs=12), pytest.approx((0, 0, 255), abs=12)


def opened(holder):
    return Image.open(io.BytesIO(holder.payload.data))


def read(file):
    return reader.read(file, Budget())


def fitted(data, **caps):
    return fit(source(data), ImageLimits(TYPES, **caps))


def frames(format, count=3):
    first, *rest = (
        Image.new("RGB", (40 + (format == "TIFF") * n, 30), (80 * n, 0, 0)) for n in range(count)
    )
    return saved(first, format, save_all=True, append_images=rest)


@pytest.mark.parametrize("format", ["PNG", "JPEG"])
def test_what_already_fits_is_neither_decoded_nor_copied(format, monkeypatch):
    file = source(image(64, 48, format))
    monkeypatch.setattr(ImageFile.ImageFile, "load", None)
    result = fit(file, ImageLimits(TYPES, 64, 4, file.payload.size))
    assert result.payload is file.payload
    assert (result.width, result.height, result.changes, result.lost) == (64, 48, (), ())


@pytest.mark.parametrize(
    ("format", "options", "expected"),
    [
        ("BMP", {}, "PNG"),
        ("GIF", {}, "PNG"),
        ("TIFF", {"compression": "tiff_lzw"}, "PNG"),
        ("TIFF", {"big_tiff": True}, "PNG"),
        ("WEBP", {"lossless": True}, "PNG"),
        ("JPEG2000", {}, "PNG"),
        ("WEBP", {}, "JPEG"),
        ("AVIF", {}, "JPEG"),
    ],
)
def test_other_formats_are_converted_and_lossless_stays_lossless(format, options, expected):
    result = fitted(image(64, 48, format, **options))
    assert opened(result).format == expected
    assert opened(result).convert("RGB").getpixel((8, 8)) == RED
    assert result.changes[0].startswith("converted from image/")
    assert not result.lost
    assert ("saved as JPEG" in result.changes) == (expected == "JPEG")


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF"])
@pytest.mark.parametrize("orientation", range(2, 9))
def test_exif_orientation_is_applied_once(format, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    data = image(64, 32, format, exif=exif.tobytes())
    reference = image(64, 32, "PNG", exif=exif.tobytes())
    expected = ImageOps.exif_transpose(Image.open(io.BytesIO(reference)))
    result = opened(fitted(data))
    assert result.size == expected.size == (facts(source(data)).width, facts(source(data)).height)
    assert not result.getexif()
    for corner in ((3, 3), (3, -4), (-4, 3), (-4, -4)):
        assert result.getpixel(corner) == pytest.approx(expected.getpixel(corner), abs=20)


def test_shrinking_stops_at_the_limit():
    result = fitted(image(9000, 60), max_side=8000)
    assert opened(result).size == (8000, 53)
    assert result.lost == (Loss("detail", "resolution: 9000x60 to 8000x53"),)
    assert opened(fitted(image(1000, 1000, "JPEG"), max_patches=120)).size == (320, 320)
    assert opened(fitted(image(3000, 1), max_side=100)).size == (100, 1)


def test_a_byte_cap_costs_quality_before_pixels():
    data = image(400, 400, noise=True)
    result = fitted(data, max_bytes=150_000)
    assert (result.width, result.lost) == (400, ())
    assert 110_000 < result.payload.size <= 150_000


@pytest.mark.parametrize("types", [TYPES, frozenset({"image/png"}), frozenset({"image/jpeg"})])
@pytest.mark.parametrize("cap", [4_000, 200_000])
def test_a_tight_byte_cap_is_nearly_filled(types, cap):
    data = image(300, 2400, noise=True)
    result = fit(source(data), ImageLimits(types, max_bytes=cap))
    assert result.mime_type in types
    assert 0.8 * cap < result.payload.size <= cap
    assert opened(result).size == (result.width, result.height)
    assert fit(source(data), ImageLimits(types, max_bytes=cap)) == result


def test_a_cap_that_nothing_meets():
    with pytest.raises(DoesNotFitError, match="20 bytes"):
        fitted(image(64, 64), max_bytes=20)


@pytest.mark.parametrize(
    ("mode", "format", "values"),
    [
        ("I;16", "PNG", (0, 32768, 65535)),
        ("I;16B", "TIFF", (0, 2048, 4095)),
        ("I", "TIFF", (-100_000, 0, 100_000)),
        ("F", "TIFF", (0.0, 0.5, 1.0)),
    ],
)
def test_deep_grey_keeps_its_shades(mode, format, values):
    pixels = Image.new(mode, (3, 1))
    for at, value in enumerate(values):
        pixels.putpixel((at, 0), value)
    assert list(opened(fitted(saved(pixels, format))).tobytes()) == pytest.approx(
        [0, 128, 255], abs=1
    )


def test_cmyk_becomes_rgb_even_with_a_broken_profile():
    data = saved(Image.new("CMYK", (16, 16), (0, 255, 255, 0)), "JPEG", icc_profile=b"junk")
    assert opened(fitted(data)).getpixel((8, 8)) == RED


def test_a_colour_profile_is_applied():
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"?XYZ").replace(b"bXYZ", b"rXYZ").replace(b"?XYZ", b"bXYZ")
    swapped = swapped.replace("sRGB".encode("utf-16-be"), "sBGR".encode("utf-16-be"))
    result = opened(fitted(image(16, 16, "TIFF", icc_profile=swapped)))
    assert result.getpixel((2, 2)) == BLUE
    assert "icc_profile" not in result.info


@pytest.mark.parametrize("inks", [["black"], ["white"], ["black", "white"]])
@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_no_ink_vanishes_with_transparency(inks, mode):
    pixels = Image.new("RGBA", (40, 20))
    for at, ink in enumerate(inks):
        pixels.paste(ink, (10 * at, 0, 10 * at + 10, 10))
    result = fitted(saved(pixels.convert(mode)))
    grey = opened(result).convert("L")
    assert not result.lost
    assert "put on a plain background" in result.changes
    for at in range(len(inks)):
        assert abs(grey.getpixel((10 * at + 5, 5)) - grey.getpixel((35, 15))) > 100


def test_transparency_that_hides_nothing_is_left_alone():
    sticker = Image.new("RGBA", (20, 20))
    sticker.paste("red", (5, 5, 15, 15))
    for pixels in (sticker, Image.new("RGBA", (20, 20), "white")):
        assert fitted(saved(pixels)).payload.data == saved(pixels)


def test_a_fax_keeps_its_proportions():
    data = saved(Image.new("1", (204, 98), 1), "TIFF", compression="group4", dpi=(204, 98))
    assert opened(fitted(data)).size == (204, 204)


@pytest.mark.parametrize("format", ["GIF", "WEBP", "PNG"])
def test_an_animation_is_its_first_frame(format):
    file = source(frames(format))
    assert facts(file) == ImageFacts(40, 30, 3, True)
    assert read(file).lost == (Loss("detail", "frames 2 to 3"),)
    result = fit(file, ImageLimits(TYPES | {file.mime_type}))
    assert Loss("detail", "frames 2 to 3") in result.lost
    assert facts(source(result.payload.data)).frames == 1


def test_every_page_of_a_tiff_is_a_picture():
    file = source(frames("TIFF"))
    pictures = read(file).sections[0].blocks
    assert facts(file) == ImageFacts(40, 30, 3, False)
    assert [(p.label, p.is_page) for p in pictures] == [(f"page {n}", True) for n in (1, 2, 3)]
    pages = [opened(page(file, at)) for at in range(3)]
    assert [(p.width, p.getpixel((0, 0))[0]) for p in pages] == [(40, 0), (41, 80), (42, 160)]


def test_a_png_with_two_megabytes_of_xmp():
    chunks = PngImagePlugin.PngInfo()
    chunks.add_itxt("XML:com.adobe.xmp", "<x/>" * 500_000, zip=True)
    assert fitted(image(64, 48, pnginfo=chunks), max_side=32).width == 32


@pytest.mark.parametrize("format", ["JPEG", "MPO"])
def test_the_end_of_a_thumbnail_is_not_the_end_of_a_jpeg(format):
    more = (
        {"save_all": True, "append_images": [Image.new("RGB", (8, 8))]} if format == "MPO" else {}
    )
    data = image(64, 64, format, noise=True, comment=image(8, 8, "JPEG"), **more)
    assert fitted(data).payload.data == data
    with pytest.raises(DamagedFileError, match="cut short"):
        fitted(data[: len(data) // 2])


def test_limits_are_met_without_decoding(monkeypatch):
    data = image(1, 1)
    header = b"IHDR" + struct.pack(">II", 60_000, 60_000) + data[24:29]
    with pytest.raises(LimitError, match="60000x60000"):
        facts(source(data[:12] + header + zlib.crc32(header).to_bytes(4) + data[33:]))
    monkeypatch.setattr(limits, "MAX_PAGES", 2)
    with pytest.raises(LimitError, match="MAX_PAGES"):
        facts(source(frames("TIFF")))


def test_a_kind_without_a_decoder():
    with pytest.raises(UnsupportedFileError, match="image/emf"):
        read(source(b"\1\0\0\0" + bytes(99), declared="image/emf"))


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("share", [0.1, 0.6, 0.97])
def test_a_truncated_file_is_refused_even_where_its_type_is_taken(format, share):
    data = image(64, 64, format, noise=True)
    file = source(data[: int(len(data) * share)], "cut")
    with pytest.raises(DamagedFileError):
        fit(file, ImageLimits(TYPES | {file.mime_type}))


def test_a_tiff_that_ends_between_pages_is_refused():
    data = frames("TIFF")
    with pytest.raises(DamagedFileError):
        read(source(data[: len(data) // 2]))


def test_a_damaged_fax_is_refused_in_silence(capfd):
    page = Image.open(io.BytesIO(scan("Some words\n" * 12))).convert("1")
    data = bytearray(saved(page, "TIFF", compression="group4"))
    data[900:1100] = random.Random(0).randbytes(200)
    file = source(bytes(data))
    with pytest.raises(DamagedFileError):
        fit(file, ANY_SIZE)
    assert capfd.readouterr().err == ""


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("format", FORMATS)
def test_corrupted_copies_are_fitted_or_refused(format, monkeypatch):
    monkeypatch.setattr(limits, "MAX_PIXELS", 1_000_000)
    options = {"compression": "tiff_lzw"} if format == "TIFF" else {}
    original, chance = image(48, 48, format, **options), random.Random(format)
    for _ in range(60):
        data, at = bytearray(original), chance.randrange(12, len(original))
        data[at : at + 4] = chance.randbytes(4)
        file = source(bytes(data), f"broken.{format}")
        with suppress(DamagedFileError, LimitError):
            assert max(opened(fit(file, ImageLimits(TYPES, max_side=32))).size) <= 32


def test_each_image_of_a_heic_is_a_page_with_the_primary_first():
    file = source(heic_of_three())
    colours = [opened(page(file, at)).getpixel((5, 5)) for at in range(3)]
    assert colours == [pytest.approx((0, 255, 0), abs=12), RED, BLUE]


def test_heic_without_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "pi_heif", None)
    file = source(b"\0\0\0\x18ftypheic\0\0\0\0mif1heic" + bytes(40))
    with pytest.raises(MissingExtraError, match="heic"):
        fit(page(file, 0), ANY_SIZE)
    result = fit(file, ImageLimits(TYPES | {"image/heic"}))
    assert (result.payload, result.width) == (file.payload, 0)


@needs_corpus
@pytest.mark.parametrize(
    "name", [entry["file"] for entry in ENTRIES if entry["mime"].startswith("image/")]
)
def test_real_files(name):
    result = fitted((FOLDER / name).read_bytes(), max_side=1000, max_bytes=100_000)
    darkest, lightest = opened(result).convert("L").getextrema()
    assert max(opened(result).size) <= 1000 and result.payload.size <= 100_000
    assert lightest - darkest > 50


@pytest.mark.parametrize("compression", ["raw", "tiff_lzw"])
@pytest.mark.parametrize(("orientation", "size"), [(1, (400, 300)), (6, (300, 400))])
def test_a_tiff_past_the_limit_of_pillow(compression, orientation, size, monkeypatch):
    data = image(800, 600, "TIFF", compression=compression, tiffinfo={274: orientation})
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 1000)
    result = opened(fitted(data, max_side=400))
    assert (result.size, result.getpixel((10 if orientation == 1 else 290, 10))) == (size, RED)


def photo(width, height, **options):
    """Soft shapes with grain."""
    chance = random.Random(width)
    shapes = Image.frombytes("RGB", (8, 6), chance.randbytes(144)).resize((width, height))
    grain = Image.frombytes("L", (width, height), chance.randbytes(width * height))
    return saved(Image.blend(shapes, grain.convert("RGB"), 0.2), "JPEG", quality=90, **options)


@pytest.mark.parametrize("cap", [45_000, 90_000, 200_000])
def test_a_photo_under_a_byte_cap_is_resized_and_encoded_once(cap, monkeypatch):
    data, sizes, encode = photo(1400, 1050), [], encoders.jpeg

    def noting(pixels, quality):
        sizes.append(pixels.size)
        return encode(pixels, quality)

    monkeypatch.setattr(encoders, "jpeg", noting)
    result = fitted(data, max_side=1100, max_bytes=cap)
    assert [size for size in sizes if size[1] > 100] == [(result.width, result.height)]
    assert 0.8 * cap < result.payload.size <= cap


@pytest.mark.parametrize(
    ("caps", "size"),
    [
        ({"max_side": 700}, (700, 525)),
        ({"max_side": 405}, (401, 301)),
        ({"max_side": 700, "seen_pixels": 200 * 150}, (201, 151)),
        ({"max_side": 700, "seen_pixels": 220 * 165}, (401, 301)),
        ({"seen_pixels": 200 * 150}, (801, 601)),
    ],
)
def test_a_jpeg_that_must_shrink_takes_a_fraction_that_shows_the_model_as_much(caps, size):
    result = fitted(photo(801, 601), **caps)
    assert opened(result).size == size


def test_bands_leave_no_seams():
    whole = Image.open(io.BytesIO(photo(700, 900)))
    at_once = whole.resize((540, 694), Image.Resampling.HAMMING)
    difference = ImageChops.difference(encoders.resized(whole, at_once.size), at_once)
    assert max(high for _, high in difference.getextrema()) <= 1


def test_an_alpha_channel_that_hides_nothing_shows_no_backdrop():
    flat, shows_backdrop = colours.flattened(Image.new("RGBA", (4, 4), "red"))
    assert (flat.getpixel((0, 0)), shows_backdrop) == ((255, 0, 0), False)
