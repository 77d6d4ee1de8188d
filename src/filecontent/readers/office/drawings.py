"""What is drawn in Word, PowerPoint and Excel: text shapes, tables, pictures, charts, SmartArt."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Iterator, Sequence
from itertools import zip_longest

from lxml.etree import Element

from ...data.blob import Blob
from ...data.media_types import OLE_SIGNATURE
from ...data.payload import Payload
from ...document.colours import name_of, name_of_fill, name_of_signal
from ...document.losses import Loss
from ...document.model import (
    Block,
    Blocks,
    Cell,
    Field,
    InnerFile,
    Link,
    Paragraph,
    Styled,
    Table,
    Text,
    plain,
)
from ..runs import coloured, in_font, missing_picture, remark, table
from .equations import M, equation
from .package import Member, R, chosen, local_name
from .slide_text import Line, Numbering, as_blocks, joined

A = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
CLIPS = Loss("sound", "audio and video clips")
_BULLETS = f"{A}buNone", f"{A}buAutoNum", f"{A}buChar", f"{A}buBlip"
_PRESET_COLOURS = {"red": "FF0000", "yellow": "FFFF00", "green": "008000", "blue": "0000FF"}
_MAX_POINTS = 1_048_576
_NO_CONTENT = {"xfrm", "style", "extLst", "custGeom", "prstGeom", "solidFill", "ln", "effectLst"}


def drawn(
    element: Element,
    member: Member,
    text_box: Callable[[Element], Blocks] | None = None,
    alt: str = "",
    inherited: Sequence[Element] = (),
) -> Iterator[Block]:
    """The content under `element`. `text_box` reads the text of Word's shapes."""
    for child in element:
        name = local_name(child.tag)
        if name in _NO_CONTENT:
            continue
        if name in ("docPr", "nvPicPr"):
            described = child if name == "docPr" else child[0]
            alt = described.get("descr") or described.get("title") or alt
            if next(child.iter("{*}videoFile", "{*}audioFile", "{*}media"), None) is not None:
                member.lost.append(CLIPS)
        elif name == "nvSpPr":
            for url in _urls(child, member):
                yield Paragraph(Link("", url))
        elif name == "txBody":
            yield from shape_text(child, member, inherited)
        elif name == "txbxContent" and text_box:
            yield from text_box(child)
        elif name == "tbl":
            yield from _table(child, member)
        elif name in ("blip", "imagedata"):
            reference = child.get(f"{R}embed") or child.get(f"{R}id") or child.get(f"{R}link")
            if image := member.relationships.get(reference):
                yield from member.package.picture(image.target, alt or element.get("alt", ""))
                yield from member.package.picture_text(image.target)
            elif reference:
                yield from missing_picture(alt, member.lost)
        elif name == "textpath":  # WordArt and watermarks
            yield Paragraph(child.get("string", ""))
        elif name == "chart":
            if chart := member.optional(child.get(f"{R}id"), "chart"):
                yield from _chart(chart)
        elif name == "relIds":
            if diagram := member.optional(child.get(f"{R}dm"), "diagram"):
                yield _smart_art(diagram)
        elif name in ("oleObj", "OLEObject"):
            yield from drawn(child, member, text_box, alt)
            yield from embedded(member, child.get(f"{R}id"))
        elif name in ("videoFile", "audioFile", "wavAudioFile"):
            member.lost.append(CLIPS)
        elif name == "AlternateContent":
            blocks = tuple(drawn(chosen(child), member, text_box, alt))
            # Of an object that only its own program reads, there is still a preview.
            previews = (drawn(one, member) for one in child.iterfind("*/{*}oleObj"))
            yield from blocks or (one for preview in previews for one in preview)
        elif len(child):
            yield from drawn(child, member, text_box, alt)


def shape_text(body: Element, member: Member, inherited: Sequence[Element] = ()) -> Blocks:
    """`inherited` are the list styles that a placeholder has from its layout and master."""
    return as_blocks(_lines(body, member, inherited))


def embedded(member: Member, relationship_id: str | None) -> Blocks:
    item = member.relationships.get(relationship_id)
    if item is None or item.target not in member.package:
        member.lost.append(Loss("files", "objects that it links to but does not hold"))
        return ()
    data, name = member.package.read(item.target), posixpath.basename(item.target)
    member.package.budget.spend(members=1, size=len(data))
    if data.startswith(OLE_SIGNATURE):
        from .ole import embedded_object

        return embedded_object(data, name, member.lost)
    return (InnerFile(Blob.of(Payload(data), name)),)


def _lines(body: Element, member: Member, inherited: Sequence[Element] = ()) -> Iterator[Line]:
    """The paragraphs that are not empty."""
    styles = [one for one in (*body.iterchildren(f"{A}lstStyle"), *inherited) if len(one)]
    for paragraph in body.iterchildren(f"{A}p"):
        runs: list[Text] = []
        looks: list[Element] = []
        depth = 0
        for child in paragraph:
            name = local_name(child.tag)
            if name == "pPr":
                depth = min(int(child.get("lvl", 0)), 8)
                looks += [child] if len(child) else []
            elif name == "br":
                runs.append("\n")
            elif name in ("r", "fld"):
                runs.append(_run(child, member))
            elif name != "endParaRPr":
                runs += map(equation, child.iter(f"{M}oMath"))
        if any(not isinstance(run, str) or run.strip() for run in runs):
            for style in styles:
                looks += style.iterchildren(f"{A}lvl{depth + 1}pPr")
            yield Line(tuple(runs), depth, _marker(looks) if looks else "")


def _marker(looks: list[Element]) -> Numbering | str:
    """The nearest of a paragraph's looks that names a bullet decides."""
    bullet = next((found for one in looks for found in one.iterchildren(*_BULLETS)), None)
    if bullet is None:
        return ""
    if bullet.tag == f"{A}buAutoNum":
        return Numbering(bullet.get("type", ""), int(bullet.get("startAt", 1)))
    fonts = (font.get("typeface", "") for one in looks for font in one.iterchildren(f"{A}buFont"))
    return in_font(bullet.get("char", ""), next(fonts, ""))


def _run(run: Element, member: Member) -> Text:
    words, looks = "", None
    for child in run:
        if (name := local_name(child.tag)) == "t":
            words = child.text or ""
        elif name == "rPr":
            looks = child
    if looks is None:
        return words
    url = colour = highlight = None
    for look in looks:
        if (name := local_name(look.tag)) == "latin":
            words = in_font(words, look.get("typeface", ""))
        elif name == "sym" and not words.isascii():  # the font of the moved characters only
            font = look.get("typeface", "")
            words = "".join(in_font(c, font) if c >= "\uf000" else c for c in words)
        elif name == "solidFill":
            is_themed = look.find(f"{A}schemeClr") is not None
            colour = (name_of_signal if is_themed else name_of)(_rgb(look, member))
        elif name == "highlight":
            highlight = name_of(_rgb(look, member))
        elif name == "hlinkClick":
            url = member.url(look.get(f"{R}id"))
    text: Text = words
    if (baseline := looks.get("baseline", "0")) not in ("0", "0%"):
        text = Styled("lowered" if baseline.startswith("-") else "raised", text)
    if looks.get("strike", "noStrike") != "noStrike":
        text = Styled("struck", text)
    return Link(text, url) if url else coloured(text, colour, highlight)


def _rgb(fill: Element | None, member: Member) -> str:
    """As "RRGGBB", or "" for none."""
    if fill is None or not len(fill):
        return ""
    colour, stated = fill[0], fill[0].get("val", "")
    if colour.tag == f"{A}schemeClr":
        stated = member.package.theme_colours.get(stated, "")
    return _PRESET_COLOURS.get(stated, stated)


def _urls(element: Element, member: Member) -> Iterator[str]:
    return filter(None, (member.url(link.get(f"{R}id")) for link in element.iter(f"{A}hlinkClick")))


def _table(element: Element, member: Member) -> Blocks:
    rows: list[list[Cell]] = []
    covered: list[Block] = []
    for row in element.iterchildren(f"{A}tr"):
        rows.append([])
        for cell in row.iterchildren(f"{A}tc"):
            blocks = tuple(drawn(cell, member))
            if {cell.get("hMerge"), cell.get("vMerge")} & {"1", "true"}:
                covered += blocks
            else:
                spans = int(cell.get("gridSpan", 1)), int(cell.get("rowSpan", 1))
                fill = name_of_fill(_rgb(cell.find(f"{A}tcPr/{A}solidFill"), member))
                rows[-1].append(Cell(blocks, *spans, fill or ""))
    return table(rows, covered)


def _smart_art(member: Member) -> Field:
    bodies = member.xml().iterfind(".//{*}pt/{*}t")
    texts = (line.text for body in bodies for line in _lines(body, member))
    return Field("Diagram", plain(joined(texts, "; ")))


def _chart(member: Member) -> Blocks:
    """A chart's titles, and the copy that it keeps of its data."""
    root = member.xml()
    titles = [_words(title) for title in root.iterfind(".//{*}title")]
    series = root.findall(".//{*}ser")
    kinds = {local_name(plot.tag).removesuffix("Chart") for plot in root.iterfind(".//{*}ser/..")}
    rows: list[list[str]] = []
    last_labels = None
    for number, one in enumerate(series, start=1):
        labels = _points(one, "cat") or _points(one, "xVal")
        if labels and labels != last_labels:
            rows.append(["", *labels])
        last_labels = labels
        name = _words(one.find("{*}tx")) or f"Series {number}"
        rows.append([name, *(_points(one, "val") or _points(one, "yVal"))])
        if sizes := _points(one, "bubbleSize"):
            rows.append([f"{name} (size)", *sizes])
        if any(written := _custom_labels(one)):
            rows.append([f"{name} (label)", *written])
    # Waterfalls, treemaps and the other newer kinds list their data apart from the series.
    rows += [
        [point.text or "" for point in level] for level in root.iterfind(".//{*}data/*/{*}lvl")
    ]
    if not rows:
        member.lost.append(Loss("data", "the data of a chart"))
    caption = f"Chart ({', '.join(sorted(kinds))})" if kinds else "Chart"
    if any(titles):
        caption += f": {'; '.join(filter(None, titles))}"
    drawn_on = (
        one for kind in member.related("chartUserShapes") for one in drawn(kind.xml(), kind)
    )
    return remark(caption), Table(tuple(zip_longest(*rows, fillvalue=""))), *drawn_on


def _custom_labels(series: Element) -> list[str]:
    """What the author wrote at single points, or took for them from a range of cells."""
    written = dict(enumerate(_points(series, "extLst//{*}datalabelsRange")))
    for label in series.iterfind("{*}dLbls/{*}dLbl"):
        index, text = label.find("{*}idx"), label.find("{*}tx")
        if index is not None and (words := _words(text)):
            point = int(index.get("val", 0))
            written[point] = words.replace("[CELLRANGE]", written.get(point, ""))
    count = min(max(written, default=-1) + 1, _MAX_POINTS)
    return [written.get(point, "") for point in range(count)]


def _words(element: Element | None) -> str:
    found = () if element is None else element.iter(f"{A}t", "{*}v")
    return "".join(item.text or "" for item in found)


def _points(series: Element, role: str) -> list[str]:
    """The values in order. A chart that keeps no copy of them has the range that they are in."""
    values: dict[int, list[str]] = {}
    for point in series.iterfind(f"{{*}}{role}//{{*}}pt"):
        values.setdefault(int(point.get("idx", 0)), []).insert(0, point.findtext("{*}v") or "")
    if not values:
        return [formula.text or "" for formula in series.iterfind(f"{{*}}{role}//{{*}}f")]
    count = min(max(values) + 1, _MAX_POINTS)
    return [" ".join(values.get(index, ())) for index in range(count)]
