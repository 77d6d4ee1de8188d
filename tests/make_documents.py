"""Documents, workbooks, mail and archives, built in memory."""

import io
import struct
import tarfile
import zipfile
from email.message import EmailMessage

from filecontent.convert import reading_for
from filecontent.data.blob import Blob
from filecontent.data.payload import Payload
from filecontent.document.markers import caption
from filecontent.document.model import Figure

WORD_NAMESPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships" '
    'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math" '
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
)
_RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_ODF_PREFIXES = {"draw": "drawing", "svg": "svg-compatible"} | {
    name: name for name in ("office", "text", "table", "style", "presentation")
}


def reading_of(data, name="file", declared=None):
    return reading_for(Blob.of(Payload(data), name, declared))


def text_of(data, name="file", declared=None):
    """A file's reading on one page, with <label> for a picture and <file name> for a file."""

    def shown(part):
        if isinstance(part, str):
            return part
        return f"<{caption(part)}>" if isinstance(part, Figure) else f"<file {part.name}>"

    return "\n".join(map(shown, reading_of(data, name, declared).parts))


def dot(colour="red"):
    """A small PNG."""
    from PIL import Image

    return saved(Image.new("RGB", (40, 30), colour), "PNG")


def saved(document, *arguments):
    buffer = io.BytesIO()
    document.save(buffer, *arguments)
    return buffer.getvalue()


def zipped(members, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, method)
    return buffer.getvalue()


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def tarred(members):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, content in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()


def docx(*content):
    """A Word file of paragraphs (str), pictures (bytes) and tables (lists of rows)."""
    from docx import Document

    document = Document()
    for item in content:
        if isinstance(item, str):
            document.add_paragraph(item)
        elif isinstance(item, bytes):
            document.add_picture(io.BytesIO(item))
        else:
            table = document.add_table(0, len(item[0]))
            for row in item:
                for cell, text in zip(table.add_row().cells, row, strict=True):
                    cell.text = text
    return saved(document)


def raw_docx(body, **parts):
    """A Word file from XML. A part's keyword is the kind and the id of its relationship."""

    def listing(targets):
        items = (
            f'<Relationship Id="{kind}" Type="{_RELATIONSHIPS}/{kind}" Target="{target}"/>'
            for kind, target in targets.items()
        )
        return f"<Relationships>{''.join(items)}</Relationships>"

    def wrapped(root, xml):
        return f"<w:{root} {WORD_NAMESPACES}>{xml}</w:{root}>" if isinstance(xml, str) else xml

    return zipped(
        {
            "[Content_Types].xml": "<Types/>",
            "_rels/.rels": listing({"officeDocument": "word/document.xml"}),
            "word/document.xml": wrapped("document", f"<w:body>{body}</w:body>"),
            "word/_rels/document.xml.rels": listing({kind: kind for kind in parts}),
            **{f"word/{kind}": wrapped(kind, xml) for kind, xml in parts.items()},
        }
    )


def pptx(*titles, notes=None, picture=None):
    """A slide for each title, each with the same `notes` and `picture`."""
    from pptx import Presentation

    presentation = Presentation()
    for title in titles:
        slide = presentation.slides.add_slide(presentation.slide_layouts[5])
        slide.shapes.title.text = title
        if notes:
            slide.notes_slide.notes_text_frame.text = notes
        if picture:
            slide.shapes.add_picture(io.BytesIO(picture), 0, 0)
    return saved(presentation)


def workbook(rows=(), **sheets):
    """An openpyxl workbook with `rows` in its first sheet, and further sheets by name."""
    from openpyxl import Workbook

    book = Workbook()
    for name, content in {"Sheet": rows, **sheets}.items():
        sheet = book[name] if name in book else book.create_sheet(name)
        for row in content:
            sheet.append(row)
    return book


def xlsx(rows=(), **sheets):
    return saved(workbook(rows, **sheets))


def odf(kind, body, styles="", master="", files=None):
    """An OpenDocument "text", "presentation" or "spreadsheet" from XML."""
    namespaces = " ".join(
        f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for prefix, name in _ODF_PREFIXES.items()
    )
    namespaces += ' xmlns:dc="http://purl.org/dc/elements/1.1/"'
    namespaces += ' xmlns:xlink="http://www.w3.org/1999/xlink"'
    content = (
        f"<office:automatic-styles>{styles}</office:automatic-styles>"
        f"<office:body><office:{kind}>{body}</office:{kind}></office:body>"
    )
    master = f'<style:master-page style:name="Default">{master}</style:master-page>'
    return zipped(
        {
            "mimetype": f"application/vnd.oasis.opendocument.{kind}",
            "content.xml": f"<office:document {namespaces}>{content}</office:document>",
            "styles.xml": f"<office:document {namespaces}>{master}</office:document>",
            **(files or {}),
        }
    )


def epub(*chapters, files=None):
    """A book whose chapters are stored in the reverse of their order."""
    numbers = range(len(chapters))
    items = "".join(f'<item id="c{n}" href="text/c%20{n}.xhtml"/>' for n in numbers)
    spine = "".join(f'<itemref idref="c{n}"/>' for n in numbers)
    return zipped(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container><rootfile full-path="b/i.opf"/></container>',
            "b/i.opf": f"<package><title>A Book</title>{items}{spine}</package>",
            **{f"b/text/c {n}.xhtml": f"<html>{chapters[n]}</html>" for n in reversed(numbers)},
            **(files or {}),
        }
    )


def message(body="Hello", attachments=None, subject="Greetings"):
    mail = EmailMessage()
    mail["From"], mail["To"], mail["Subject"] = "Ann <ann@example.com>", "bo@example.com", subject
    mail.set_content(body)
    for name, content in (attachments or {}).items():
        mail.add_attachment(content, "application", "octet-stream", filename=name)
    if attachments:
        mail.set_boundary(f"boundary-{len(mail.as_bytes())}")
    return mail


def eml(body="Hello", attachments=None, subject="Greetings"):
    return message(body, attachments, subject).as_bytes()


def outlook_folder(properties, header_size=8):
    """The streams of a message, recipient or attachment, from its properties by number."""
    streams = {"__properties_version1.0": bytes(header_size)}
    for number, value in properties.items():
        if isinstance(value, int):
            streams["__properties_version1.0"] += struct.pack("<HH4xQ", 3, number, value)
        elif isinstance(value, str):
            streams[f"__substg1.0_{number:04X}001F"] = value.encode("utf-16-le")
        else:
            streams[f"__substg1.0_{number:04X}0102"] = value
    return streams


def msg(body="Hello", attachments=None, subject="Greetings"):
    root = outlook_folder({0x37: subject, 0x1000: body, 0xC1A: "Ann"}, header_size=32)
    for number, (name, content) in enumerate((attachments or {}).items()):
        root[f"__attach_version1.0_#{number:08X}"] = outlook_folder({0x3707: name, 0x3701: content})
    return compound(root)


def record(kind, data=b""):
    return struct.pack("<HH", kind, len(data)) + data


def xls(rows, records=b"", workbook_records=b""):
    """An Excel 97 file with one sheet of numbers, followed by any other `records`."""

    def substream(kind, content):
        return record(0x809, struct.pack("<HH12x", 0x600, kind)) + content + record(0x0A)

    def head(start):
        sheet = record(0x85, struct.pack("<I2xBx", start, 5) + b"Sheet")
        return substream(0x05, workbook_records + sheet)

    cells = b"".join(
        record(0x203, struct.pack("<HHHd", row, column, 0, value))
        for row, values in enumerate(rows)
        for column, value in enumerate(values)
    )
    return compound({"Workbook": head(len(head(0))) + substream(0x10, cells + records)})


def compound(tree):
    """An OLE file of up to 7 MB from a dict of streams (bytes) and folders (dicts)."""
    end, free = 0xFFFFFFFE, 0xFFFFFFFF
    sectors, table, small_sectors, small_table = bytearray(), [], bytearray(), []
    entries = []

    def store(data, size=512, area=sectors, links=table):
        first, count = len(links), -(-len(data) // size)
        links.extend([*range(first + 1, first + count), end][:count])
        area.extend(bytes(data).ljust(count * size, b"\0"))
        return first if count else end

    def add(name, content, sibling=free):
        index = len(entries)
        entries.append(None)
        child, start, size = free, 0, 0
        if isinstance(content, dict):
            for inner in sorted(content, key=lambda key: (len(key), key.upper()), reverse=True):
                child = add(inner, content[inner], child)
        else:
            size = len(content)
            start = store(content, *((64, small_sectors, small_table) if size < 4096 else ()))
        if index == 0:
            start, size = store(small_sectors), len(small_sectors)
        kind = 5 if index == 0 else 1 if isinstance(content, dict) else 2
        spelled = name.encode("utf-16-le")
        fields = spelled, len(spelled) + 2, kind, 1, free, sibling, child, start, size
        entries[index] = struct.pack("<64sHBB3I36xIQ", *fields)
        return index

    def packed(numbers):
        return struct.pack(f"<{len(numbers)}I", *numbers) + b"\xff" * (-len(numbers) * 4 % 512)

    add("Root Entry", tree)
    directory, small = store(b"".join(entries)), store(packed(small_table))
    own = range(len(table), len(table) + len(table) // 127 + 1)
    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack(
        "<16x5H10x8I",
        *(0x3E, 3, 0xFFFE, 9, 6),
        *(len(own), directory, 0, 4096, small, -(-len(small_table) // 128), end, 0),
    )
    return (header + packed(own))[:512] + sectors + packed(table + [0xFFFFFFFD] * len(own))


def doc(*paragraphs, structures=None, stories=(), data=b""):
    """A Word 97 file in UTF-16, whose fonts are Arial and Symbol.

    A paragraph is its coded settings, then runs: text, or text with its coded settings. Its last
    run ends with its mark. `stories` are the lengths of the footnotes, margins and so on.
    """
    text, runs, marks = b"", [], []
    for settings, *content in paragraphs:
        for run in content:
            words, coded = (run, b"") if isinstance(run, str) else run
            text += words.encode("utf-16-le")
            runs.append((len(text), bytes([len(coded)]) + coded))
        coded = bytes(2) + settings + bytes(len(settings) % 2)
        marks.append((len(text), bytes([0, len(coded) // 2]) + coded))

    def page(items, offset_bytes):
        ends = struct.pack(f"<{len(items) + 1}I", 1024, *(1024 + end for end, _ in items))
        offsets, rest = b"", b""
        for _, coded in items:
            offsets += (128 + len(rest) // 2).to_bytes(offset_bytes, "little")
            rest += coded + bytes(len(coded) % 2)
        return (ends + offsets).ljust(256, b"\0") + rest.ljust(255, b"\0") + bytes([len(items)])

    fonts = [bytes(39) + f"{name}\0".encode("utf-16-le") for name in ("Arial", "Symbol")]
    structures = {
        12: struct.pack("<3I", 1024, 1024 + len(text), 4),
        13: struct.pack("<3I", 1024, 1024 + len(text), 5),
        15: b"\2\0\0\0" + b"".join(bytes([len(font)]) + font for font in fonts),
        33: struct.pack("<B3I2xI2x", 2, 16, 0, len(text) // 2, 1024),
        **(structures or {}),
    }
    header, table = bytearray(1024), b""
    struct.pack_into("<HH28xH28xH", header, 0, 0xA5EC, 0xC1, 14, 22)
    struct.pack_into(f"<{len(stories) + 1}I", header, 76, len(text) // 2 - sum(stories), *stories)
    struct.pack_into("<H", header, 152, 93)
    for index, content in structures.items():
        stated, beyond = content if isinstance(content, tuple) else (content, b"")
        struct.pack_into("<II", header, 154 + 8 * index, len(table), len(stated))
        table += stated + beyond
    main = header + text.ljust(1024, b"\0") + page(runs, 1) + page(marks, 13)
    return compound({"WordDocument": bytes(main), "0Table": table, "Data": data})
