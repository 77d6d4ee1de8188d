"""PDFs, images and sounds built in memory. The same arguments give the same bytes."""

import base64
import io
import random
import wave
import zlib

from PIL import Image, ImageDraw, ImageFont
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from filecontent.data.blob import Blob
from filecontent.data.payload import Payload

PAGE = (612, 792)


def source(data, name="", declared=None):
    return Blob.of(Payload(data), name, declared)


def raw_pdf(content, *, stream=b"", font=b"", page=b"", catalog=b"", more=()):
    """One page written by hand, with a font /F, and objects in `more` numbered from 5."""
    objects = [
        b"<</Type/Catalog/Pages 2 0 R%s>>" % catalog,
        b"<</Type/Pages/Count 1/Kids[3 0 R]>>",
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R%s/Resources"
        b"<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica%s>>>>>>>>" % (page, font),
        b"<</Length %d%s>>stream\n%s\nendstream" % (len(content), stream, content),
        *more,
    ]
    body = b"".join(b"%d 0 obj\n%s\nendobj\n" % item for item in enumerate(objects, 1))
    return b"%PDF-1.7\n" + body + b"trailer<</Root 1 0 R>>\n%%EOF\n"


def drawn_pdf(*painters, **options):
    """A page for each function, which is given a ReportLab canvas."""
    output = io.BytesIO()
    canvas = Canvas(output, pagesize=PAGE, invariant=True, **options)
    for paint in painters:
        paint(canvas)
        canvas.showPage()
    canvas.save()
    return output.getvalue()


def write(canvas, text, top=680):
    for number, line in enumerate(text.splitlines()):
        canvas.drawString(80, top - 15 * number, line)


def place(canvas, image_bytes, *box):
    """Draws an image at (left, bottom, width, height)."""
    canvas.drawImage(ImageReader(io.BytesIO(image_bytes)), *box)


def pdf(*page_texts, password=None):
    """With `password=""` it is encrypted for its owner only, and opens without one."""
    lock = None if password is None else StandardEncryption(password, "owner", strength=128)
    painters = [lambda canvas, text=text: write(canvas, text) for text in page_texts or ["Hello"]]
    return drawn_pdf(*painters, encrypt=lock)


def scan(text):
    """A PNG of a sheet of paper with this text on it."""
    sheet = Image.new("L", (850, 1100), "white")
    ImageDraw.Draw(sheet).multiline_text((90, 140), text, "black", ImageFont.load_default(48))
    return saved(sheet)


def scanned_pdf(*page_texts):
    scans = [scan(text) for text in page_texts or ["Hello"]]
    return drawn_pdf(
        *(lambda canvas, page=page: place(canvas, page, 0, 0, *PAGE) for page in scans)
    )


def saved(pixels, format="PNG", **options):
    output = io.BytesIO()
    pixels.save(output, format, **options)
    return output.getvalue()


def image(width, height, format="PNG", noise=False, **options):
    """Blue with a red top left quarter, or noise that no format can compress."""
    if noise:
        content = random.Random(f"{width}x{height}").randbytes(3 * width * height)
        return saved(Image.frombytes("RGB", (width, height), content), format, **options)
    pixels = Image.new("RGB", (width, height), "blue")
    pixels.paste("red", (0, 0, width // 2, height // 2))
    return saved(pixels, format, **options)


def wav(seconds=0.1):
    output = io.BytesIO()
    with wave.open(output, "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(b"\0\x10\0\xf0" * int(4000 * seconds))
    return output.getvalue()


def heic_of_three():
    """Red, green and blue images, of which green is the primary. Pillow cannot write HEIC."""
    packed = (
        "c-muNV30{GsVvAy%}izhg51nBLl8SRGck>Uf$3CkYDppk1Sn>t<P<^K3<a6VB@Af5Ei)${Y>0~k12Y37h{f~{LIZ"
        "&;0~3g1=7x(X0abxSbm1cMK<t~DnU@CUfn-I2oK&zzpqh-bWJ3lNK_+a1%m_igg3OX!2B=ELKbZwZ1wi_IW<hd3P"
        "^<!|%$boHD8w)UtVr$y!=JxDelRfbGbaEolyG3=Vf_Ceq<|Tuf*FM5b}>050wuMb7#Y!I7AQ2bPJ894xh{`MiiZO"
        "vbOJ<hI3xkpv%4@JEZU&t0JKIpIX|Z;FFB_ID9p>i)&LX|$t*5Ng@%Fy6blq&R%C)b#KFNq3+HMO=UimB1wh?Kb+"
        ";Ih?v@0oTU0X(a$$)SnC@5_nV4A^m{?kw*jN~tS=yO6Sb!2~xhaXD6f3F0xL&y7*@}Y8|Np5?ssC&By#3|VOP4D5"
        "*MK|$m)!sRp!@%qnydfMwm$9o?3?pXs}-jY098nXRXjC5F#rFL6pi)&m}KMMU(pV+6)Sn40|0d)tW*"
    )
    return zlib.decompress(base64.b85decode(packed))
