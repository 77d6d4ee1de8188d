"""What is drawn in Word, PowerPoint and Excel: text shapes, tables, pictures, charts, SmartArt."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Iterator
from itertools import zip_longest

from ...media_types import OLE_SIGNATURE
from ..draft import SUBSCRIPT, SUPERSCRIPT, SYMBOL_FONT, Paragraph, joined, labelled, struck
from .equations import M, equation
from .package import Element, Part, R, chosen, local_name

A = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
_RAISED_OR_LOWERED = {False: SUPERSCRIPT, True: SUBSCRIPT}


def drawn(
    element: Element, part: Part, text_box: Callable[[Element], str] | None = None, alt: str = ""
) -> Iterator[str]:
    """Each piece of content under `element`. `text_box` reads the text of Word's shapes."""
    for child in element:
        name = local_name(child.tag)
        if name in ("docPr", "nvPicPr"):
            described = child if name == "docPr" else child[0]
            alt = described.get("descr") or described.get("title") or alt
        elif name == "nvSpPr":
            links = (part.url(link.get(f"{R}id")) for link in child.iter(f"{A}hlinkClick"))
            yield from (f"<{url}>" for url in links if url)
        elif name == "txBody":
            yield shape_text(child, part)
        elif name == "txbxContent" and text_box:
            yield text_box(child)
        elif name == "tbl":
            yield _table(child, part)
        elif name in ("blip", "imagedata"):
            reference = child.get(f"{R}embed") or child.get(f"{R}id") or child.get(f"{R}link")
            if image := part.relationships.get(reference):
                yield part.package.picture(image.target, alt or element.get("alt", ""))
            elif reference:
                part.draft.lose("pictures that it links to but does not hold")
        elif name == "textpath":  # WordArt and watermarks
            yield child.get("string", "")
        elif name == "chart":
            if chart := part.optional(child.get(f"{R}id"), "chart"):
                yield _chart(chart)
        elif name == "relIds":
            if diagram := part.optional(child.get(f"{R}dm"), "diagram"):
                yield _smart_art(diagram)
        elif name in ("oleObj", "OLEObject"):
            yield from drawn(child, part, text_box, alt)
            yield embedded(part, child.get(f"{R}id"))
        elif name in ("videoFile", "audioFile", "wavAudioFile"):
            part.draft.lose("audio and video clips")
        elif name == "AlternateContent":
            yield from drawn(chosen(child), part, text_box, alt)
        elif name not in ("xfrm", "style", "extLst", "custGeom"):
            yield from drawn(child, part, text_box, alt)


def shape_text(body: Element, part: Part) -> str:
    return joined((_paragraph(item, part) for item in body.iterchildren(f"{A}p")), "\n")


def embedded(part: Part, relationship_id: str | None) -> str:
    """The token of an embedded file."""
    item = part.relationships.get(relationship_id)
    if item is None or item.target not in part.package:
        part.draft.lose("objects that it links to but does not hold")
        return ""
    data, name = part.package.read(item.target), posixpath.basename(item.target)
    part.package.budget.spend(members=1, size=len(data))
    if data.startswith(OLE_SIGNATURE):
        from .ole import embedded_object

        return embedded_object(data, name, part.draft)
    return part.draft.file(data, name)


def _paragraph(element: Element, part: Part) -> str:
    paragraph = Paragraph()
    level = 0
    for child in element:
        name = local_name(child.tag)
        if name == "pPr":
            level = min(int(child.get("lvl", 0)), 8)
        elif name == "br":
            paragraph.runs.append("\n")
        elif name in ("r", "fld"):
            _add_run(child, paragraph, part)
        else:
            paragraph.runs += map(equation, child.iter(f"{M}oMath"))
    return paragraph.text("  " * level + "- " if level else "")


def _add_run(run: Element, paragraph: Paragraph, part: Part) -> None:
    text = run.findtext(f"{A}t") or ""
    paragraph.runs.append(text)
    for style in run.iterchildren(f"{A}rPr"):
        paragraph.runs[-1] = _styled(text, style)
        for link in style.iterchildren(f"{A}hlinkClick"):
            if url := part.url(link.get(f"{R}id")):
                paragraph.link(-1, url)


def _styled(text: str, style: Element) -> str:
    for font in style.iterchildren(f"{A}latin", f"{A}sym"):
        if font.get("typeface") == "Symbol":  # `sym` is the font of the moved characters only
            first = "\uf000" if font.tag == f"{A}sym" else ""
            text = "".join(c.translate(SYMBOL_FONT) if c >= first else c for c in text)
    if (baseline := style.get("baseline", "0")) not in ("0", "0%"):
        text = text.translate(_RAISED_OR_LOWERED[baseline.startswith("-")])
    return text if style.get("strike", "noStrike") == "noStrike" else struck(text)


def _table(table: Element, part: Part) -> str:
    rows = [
        [joined(drawn(cell, part)) for cell in row.iterchildren(f"{A}tc")]
        for row in table.iterchildren(f"{A}tr")
    ]
    return part.draft.table(rows)


def _smart_art(part: Part) -> str:
    texts = (shape_text(body, part) for body in part.xml().iterfind(".//{*}pt/{*}t"))
    return labelled("Diagram", joined(texts, "; "))


def _chart(part: Part) -> str:
    """A chart's titles, and the copy that it keeps of its data."""
    root = part.xml()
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
    # Waterfalls, treemaps and the other newer kinds list their data apart from the series.
    rows += [
        [point.text or "" for point in level] for level in root.iterfind(".//{*}data/*/{*}lvl")
    ]
    if not rows:
        part.draft.lose("the data of a chart")
    heading = joined(["Chart", f"({', '.join(sorted(kinds))})" if kinds else ""], " ")
    table = part.draft.table(list(zip_longest(*rows, fillvalue="")))
    return joined([f"[{joined([heading, joined(titles, '; ')], ': ')}]", table], "\n")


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
    count = min(max(values) + 1, 1_048_576)
    return [" ".join(values.get(index, ())) for index in range(count)]
