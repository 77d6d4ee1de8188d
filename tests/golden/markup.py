"""Short ways to write flat OpenDocument."""

_OASIS = {name: name for name in "office style text table presentation chart form".split()} | {
    "draw": "drawing",
    "number": "datastyle",
    "fo": "xsl-fo-compatible",
    "svg": "svg-compatible",
}
NAMESPACES = (
    " ".join(
        f'xmlns:{a}="urn:oasis:names:tc:opendocument:xmlns:{b}:1.0"' for a, b in _OASIS.items()
    )
    + ' xmlns:xlink="http://www.w3.org/1999/xlink" xmlns:dc="http://purl.org/dc/elements/1.1/"'
    + ' xmlns:of="urn:oasis:names:tc:opendocument:xmlns:of:1.2"'
)


def x(tag, *content, **attributes):
    """An element. `text_style_name` is the attribute text:style-name."""
    spelled = "".join(
        f' {name.replace("_", ":", 1).replace("_", "-")}="{value}"'
        for name, value in attributes.items()
    )
    return f"<{tag}{spelled}>{''.join(content)}</{tag}>"


def flat(kind, body, automatic="", masters="", styles=""):
    return (
        f'<?xml version="1.0" encoding="UTF-8"?><office:document {NAMESPACES} office:version="1.3" '
        f'office:mimetype="application/vnd.oasis.opendocument.{kind}">'
        + x("office:styles", styles)
        + x("office:automatic-styles", automatic)
        + x("office:master-styles", masters)
        + x("office:body", x(f"office:{kind}", *body))
        + "</office:document>"
    )


def style(name, family, *properties, **attributes):
    return x("style:style", *properties, style_name=name, style_family=family, **attributes)


def font(**attributes):
    return x("style:text-properties", **attributes)


def spacing(**attributes):
    return x("style:paragraph-properties", **attributes)


def p(*content, look="Standard"):
    return x("text:p", *content, text_style_name=look)


def span(look, text):
    return x("text:span", text, text_style_name=look)


def h(level, text, look=None):
    look = look or f"Heading_20_{level}"
    return x("text:h", text, text_outline_level=level, text_style_name=look)


def link(text, target):
    return x("text:a", text, xlink_href=target, xlink_type="simple")


def items(look, *entries):
    """An entry is a text, or a text and the list under it."""
    pairs = ((entry, "") if isinstance(entry, str) else entry for entry in entries)
    made = (x("text:list-item", p(text, look="Tight"), under) for text, under in pairs)
    return x("text:list", *made, **({"text_style_name": look} if look else {}))


def list_style(name, *markers):
    """A marker is a bullet, or a numeral between its prefix and suffix, such as ("(", "a", ")")."""
    levels = []
    for level, marker in enumerate(markers, start=1):
        indent = x(
            "style:list-level-properties",
            text_space_before=f"{level - 1}cm",
            text_min_label_width="0.9cm",
        )
        if isinstance(marker, str):
            kind, shown = "bullet", {"text_bullet_char": marker}
        else:
            keys = "style_num_prefix", "style_num_format", "style_num_suffix"
            kind, shown = "number", dict(zip(keys, marker, strict=True))
        levels.append(x(f"text:list-level-style-{kind}", indent, text_level=level, **shown))
    return x("text:list-style", *levels, style_name=name)


def cell(*content, **attributes):
    return x("table:table-cell", *content, **attributes)


def row(*cells, **attributes):
    return x("table:table-row", *(c if c[:1] == "<" else cell(p(c)) for c in cells), **attributes)


def table(width, *rows, name="Table", columns="", **attributes):
    columns = columns or x("table:table-column", table_number_columns_repeated=width)
    return x("table:table", columns, *rows, table_name=name, **attributes)


def note(kind, text):
    return x("text:note", x("text:note-body", p(text)), text_note_class=kind)


def comment(text):
    return x("office:annotation", x("dc:creator", "Reviewer"), x("text:p", text))


def frame(content, left, top, width=12, height=2, **attributes):
    size = {"svg_width": f"{width}cm", "svg_height": f"{height}cm"}
    return x("draw:frame", content, svg_x=f"{left}cm", svg_y=f"{top}cm", **size, **attributes)


def box(left, top, *content, **attributes):
    return frame(x("draw:text-box", *content), left, top, **attributes)


def shape(look, left, top, *content):
    place = {"svg_x": f"{left}cm", "svg_y": f"{top}cm", "svg_width": "4cm", "svg_height": "2cm"}
    form = x("draw:enhanced-geometry", svg_viewBox="0 0 21600 21600", draw_type="ellipse")
    return x("draw:custom-shape", *content, form, draw_style_name=look, **place)


COVERED = x("table:covered-table-cell")
TAB, BREAK = x("text:tab"), x("text:line-break")
LISTS = list_style("Bullets", "•", "•", "•") + list_style(
    "Numbers", ("", "1", "."), ("(", "a", ")"), ("", "i", ".")
)
LOOKS = (
    style("Raised", "text", font(style_text_position="super 58%"))
    + style("Lowered", "text", font(style_text_position="sub 58%"))
    + style("Struck", "text", font(style_text_line_through_style="solid"))
    + style("Hidden", "text", font(text_display="none"))
    + style("Bold", "text", font(fo_font_weight="bold"))
)
_SPACED = spacing(fo_margin_top="0.4cm", fo_margin_bottom="0.2cm")
PARAGRAPHS = (
    style(
        "Standard",
        "paragraph",
        spacing(fo_margin_bottom="0.3cm"),
        font(fo_font_size="10pt", fo_font_family="DejaVu Sans", fo_language="en", fo_country="US"),
    )
    + "".join(
        style(
            f"Heading_20_{level}",
            "paragraph",
            _SPACED,
            font(fo_font_size=f"{size}pt", fo_font_weight="bold"),
            style_display_name=f"Heading {level}",
            style_default_outline_level=level,
            style_parent_style_name="Standard",
        )
        for level, size in [(1, 18), (2, 14), (3, 10)]
    )
    + "".join(
        style(name, "paragraph", *properties, style_parent_style_name="Standard")
        for name, *properties in [
            ("Tight", spacing(fo_margin_bottom="0cm")),
            ("Indented", spacing(fo_margin_bottom="0cm", fo_text_indent="0.7cm")),
            ("NewPage", spacing(fo_break_before="page")),
            ("Code", spacing(fo_margin_bottom="0cm"), font(fo_font_family="DejaVu Sans Mono")),
            ("Strong", font(fo_font_weight="bold")),
        ]
    )
)


def text(*body, automatic="", masters=""):
    columns = x("style:columns", fo_column_count=2, fo_column_gap="1cm")
    automatic += style("Columns", "section", x("style:section-properties", columns))
    automatic += x(
        "style:page-layout",
        x(
            "style:page-layout-properties",
            fo_page_width="21cm",
            fo_page_height="29.7cm",
            fo_margin="2cm",
        ),
        style_name="A4",
    )
    masters = masters or master("Standard")
    return "fodt", flat("text", body, LOOKS + automatic, masters, PARAGRAPHS + LISTS)


def master(name, *margins):
    return x("style:master-page", *margins, style_name=name, style_page_layout_name="A4")


def slides(*pages, on_master="", looks=""):
    hidden = x("style:drawing-page-properties", presentation_visibility="hidden")
    automatic = LOOKS + LISTS + style("Skipped", "drawing-page", hidden) + looks
    masters = x("style:master-page", on_master, style_name="Default")
    size = {"svg_x": "1cm", "svg_y": "1cm", "svg_width": "12cm", "svg_height": "2cm"}
    title = x("presentation:placeholder", presentation_object="title", **size)
    layout = x("style:presentation-page-layout", title, style_name="Titled")
    return "fodp", flat("presentation", pages, automatic, masters, layout)


def slide(title, *shapes, **attributes):
    heading = box(
        1, 1, p(title), presentation_class="title", presentation_style_name="Default-title"
    )
    attributes |= {"presentation_presentation_page_layout_name": "Titled"}
    return x("draw:page", heading, *shapes, draw_master_page_name="Default", **attributes)


def sheets(*tables, looks=""):
    def number(places, **attributes):
        return x(
            "number:number", number_decimal_places=places, number_min_integer_digits=1, **attributes
        )

    dash = x("number:text", "-")
    year, month, day = (
        x(f"number:{unit}", number_style="long") for unit in ("year", "month", "day")
    )
    formats = {
        "Share": ("percentage", number(1), x("number:text", "%")),
        "Truth": ("boolean", x("number:boolean")),
        "Day": ("date", year, dash, month, dash, day),
        "Code": (
            "number",
            x("number:number", number_decimal_places=0, number_min_integer_digits=5),
        ),
    }
    automatic = style("Away", "table", x("style:table-properties", table_display="false"))
    for name, (kind, *pieces) in formats.items():
        automatic += x(f"number:{kind}-style", *pieces, style_name=f"N{name}")
        automatic += style(name, "table-cell", style_data_style_name=f"N{name}")
    return "fods", flat("spreadsheet", tables, automatic + looks)


def value(number, **attributes):
    return cell(office_value_type="float", office_value=number, **attributes)


def change(name, kind, *content):
    info = x("office:change-info", x("dc:creator", "Reviewer"), x("dc:date", "2024-01-01T00:00:00"))
    return x("text:changed-region", x(f"text:{kind}", info, *content), text_id=name)
