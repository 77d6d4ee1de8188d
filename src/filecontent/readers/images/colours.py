"""Any pixels as the opaque 8-bit sRGB or grey that every model's decoder reads the same way."""

from __future__ import annotations

import io
from contextlib import suppress

from PIL import Image

PLAIN_MODES = ("1", "L", "P", "RGB")
_DARK, _LIGHT = 48, 224
_SOME_INK = 0.03
_SOME_BACKGROUND = 0.02


def to_eight_bits(image: Image.Image) -> Image.Image:
    """Scaled, where Pillow's own conversion clips everything over 255 to white."""
    is_sixteen_bit = image.mode.startswith("I;16")
    numbers = image.convert("I") if is_sixteen_bit else image
    low, high = numbers.convert("F").getextrema()
    assert isinstance(low, float) and isinstance(high, float)
    if is_sixteen_bit:  # instruments often fill only 10, 12 or 14 of the bits
        low, high = 0, 2 ** max(int(high).bit_length(), 8) - 1
    scale = 255 / (high - low or 1)
    offset = 0.5 - low * scale
    return numbers.point(lambda value: value * scale + offset).convert("L")


def to_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    if image.mode == "LAB" or (profile and image.mode in ("RGB", "CMYK")):
        from PIL import ImageCms

        # Viewers show an image with a broken profile as if it had none.
        with suppress(OSError, ImageCms.PyCMSError):
            if image.mode == "LAB":
                return image.convert("RGB")
            stated = ImageCms.ImageCmsProfile(io.BytesIO(profile or b""))
            if "sRGB" not in ImageCms.getProfileDescription(stated):
                srgb = ImageCms.createProfile("sRGB")
                image = ImageCms.profileToProfile(image, stated, srgb, outputMode="RGB") or image
    return image if image.mode in PLAIN_MODES else image.convert("RGB")


def depends_on_backdrop(image: Image.Image) -> bool:
    """Whether black or white content lies on nothing. Providers put either colour behind it."""
    rgba = image if image.mode == "RGBA" else image.convert("RGBA")
    clear = sum(rgba.getchannel("A").histogram()[:128])
    return clear > _SOME_BACKGROUND * image.width * image.height and any(_extremes(rgba))


def flattened(image: Image.Image) -> tuple[Image.Image, bool]:
    """The image on a backdrop that hides none of it, and whether any backdrop shows."""
    rgba = image if image.mode == "RGBA" else image.convert("RGBA")
    mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
    alpha = rgba.getchannel("A")
    if alpha.getextrema()[0] == 255:
        return rgba.convert(mode), False
    has_dark, has_light = _extremes(rgba)
    backdrop = "white" if not has_light else "#909090" if has_dark else "#303030"
    sheet = Image.new(mode, image.size, backdrop)
    sheet.paste(rgba.convert(mode), mask=alpha)
    return sheet, True


def _extremes(rgba: Image.Image) -> tuple[bool, bool]:
    """Whether some of what is visible is nearly black, and whether some is nearly white."""
    alpha = rgba.getchannel("A")
    strongest = max(level for level, count in enumerate(alpha.histogram()) if count)
    visible = alpha.point(lambda level: 255 * (level > strongest / 2))
    shades = rgba.convert("L").histogram(visible)
    some = _SOME_INK * sum(shades)
    return sum(shades[:_DARK]) > some, sum(shades[_LIGHT:]) > some
