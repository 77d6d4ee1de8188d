"""What the golden files hold, and in which formats. Each is named for the thing that it shows."""

from markup import (
    BREAK,
    COVERED,
    TAB,
    box,
    cell,
    change,
    comment,
    font,
    frame,
    h,
    items,
    link,
    master,
    note,
    p,
    row,
    shape,
    sheets,
    slide,
    slides,
    span,
    style,
    table,
    text,
    value,
    x,
)

TIDE = (
    "The tide reaches the outer wall shortly after dawn and covers the lower steps within the "
    "hour, so that boats which lie at the inner quay must wait until the keeper has opened both "
    "gates and the water stands level on either side of them."
)
CARGO = (
    "Cargo is weighed on the quay before it goes into the sheds, and whatever cannot be stored "
    "under a roof is covered with canvas and watched through the night by two of the crew."
)
PILOT = (
    "A pilot comes aboard at the second buoy and stays on the bridge until the ship is made "
    "fast, although the master remains in command and answers for any harm that is done."
)
DOT = (
    "iVBORw0KGgoAAAANSUhEUgAAAEAAAABAAQMAAACQp+OdAAAAA1BMVEX/AAAZ"
    "4gk3AAAAD0lEQVR42mNgGAWjgHwAAAJAAAHgTR1EAAAAAElFTkSuQmCC"
)
RUNNING = master(
    "Standard",
    x("style:header", p("Harbour Handbook", look="Strong")),
    x("style:footer", p("For members only")),
)
WORDS, SLIDES, SHEETS = "doc docx odt rtf", "odp ppt pptx", "ods xls xlsx"

COLOURS = (
    style("Marked", "text", font(fo_background_color="#ffff00"))
    + style("Red", "text", font(fo_color="#ff0000"))
    + style("Blue", "text", font(fo_color="#2f5496"))
    + "".join(
        style(name, "table-cell", x("style:table-cell-properties", fo_background_color=colour))
        for name, colour in [
            ("Head", "#4472c4"),
            ("Stripe", "#d9e2f3"),
            ("Leave", "#00b050"),
            ("Sick", "#ff0000"),
        ]
    )
)


def filled(look, *texts):
    return (cell(p(words), table_style_name=look) for words in texts)


SOURCES = {
    "highlighted-and-coloured-words": (
        WORDS,
        text(
            h(1, span("Blue", "Quiz")),
            p("Ships wait at the ", span("Marked", "second buoy"), ", not at the quay."),
            p("Is the crane free? ", span("Red", "Only on Mondays.")),
            p("See ", link(span("Blue", "the rules"), "https://example.com/rules"), "."),
            automatic=COLOURS,
        ),
    ),
    "leave-planner": (
        WORDS,
        text(
            table(
                4,
                row(*filled("Head", "Team", "Mon", "Tue", "Wed")),
                row(*filled("Stripe", "Quay", ""), *filled("Leave", "", "")),
                row("Crane", "", "", ""),
                row(*filled("Stripe", "Shed"), *filled("Sick", "am"), *filled("Stripe", "", "")),
                row("Gate", "", "", ""),
            ),
            p("Key:"),
            table(2, row(*filled("Leave", "Leave"), *filled("Sick", "Sick")), name="Key"),
            automatic=COLOURS,
        ),
    ),
    "heading-levels": (
        f"{WORDS} pdf",
        text(
            h(1, "Harbour rules"),
            p(TIDE),
            h(2, "Loading"),
            p(CARGO),
            h(3, "At night"),
            p(PILOT),
            h(2, "Leaving"),
            p("Dues are paid before a ship leaves."),
        ),
    ),
    "nested-bullets": (
        f"{WORDS} pdf",
        text(
            p("Bring these:"),
            items(
                "Bullets",
                ("Rope", items("", ("Long", items("", "Tarred")), "Short")),
                CARGO,
                "Lamp",
            ),
            p("Nothing else is needed."),
        ),
    ),
    "list-numbers-as-shown": (
        f"{WORDS} pdf",
        text(
            items(
                "Numbers",
                "Moor",
                ("Unload", items("", "Fish", ("Salt", items("", "Fine", "Coarse")))),
                "Pay",
            ),
            p("On the next day:"),
            items("Numbers", "Load", "Leave"),
        ),
    ),
    "repeated-header-and-footer": (
        f"{WORDS} pdf",
        text(
            p(TIDE),
            p(CARGO, look="NewPage"),
            p(PILOT, look="NewPage"),
            masters=RUNNING,
        ),
    ),
    "same-header-in-two-sections": (
        WORDS,
        text(
            p("First section."),
            p("Second section.", look="Turn"),
            automatic=style("Turn", "paragraph", style_master_page_name="Annex"),
            masters=RUNNING
            + master(
                "Annex",
                x("style:header", p("Harbour ", span("Bold", "Handbook"))),
                x("style:footer", p("Annex to the rules")),
            ),
        ),
    ),
    "footnotes-and-endnotes": (
        WORDS,
        text(
            p(
                "Dues",
                note("footnote", "Set each spring."),
                " rise",
                note("endnote", "See the accounts."),
                " with length.",
                note("footnote", "Measured at the waterline."),
            ),
        ),
    ),
    "comment": (WORDS, text(p("The gate opens at six.", comment("Seven in winter.")))),
    "tracked-changes": (
        WORDS,
        text(
            x("text:tracked-changes", change("a", "deletion", p("ten")), change("b", "insertion")),
            p(
                "The fee is ",
                x("text:change", text_change_id="a"),
                x("text:change-start", text_change_id="b"),
                "twelve",
                x("text:change-end", text_change_id="b"),
                " pounds.",
            ),
        ),
    ),
    "raised-lowered-and-struck": (
        f"{WORDS} pdf",
        text(
            p(
                "The shed of 40 m",
                span("Raised", "2"),
                " holds CO",
                span("Lowered", "2"),
                " for ",
                span("Struck", "three"),
                " four days.",
            ),
        ),
    ),
    "hidden-text": (WORDS, text(p("The price is fixed.", span("Hidden", " Offer less if asked.")))),
    "link": (
        f"{WORDS} pdf",
        text(
            p("See the ", link("tide table", "https://example.com/tides?port=1"), " first."),
        ),
    ),
    "merged-cells": (
        WORDS,
        text(
            table(
                3,
                row("Port", cell(p("Ships"), table_number_columns_spanned=2), COVERED),
                row(cell(p("Leith"), table_number_rows_spanned=2), "In", "12"),
                row(COVERED, "Out", "9"),
            )
        ),
    ),
    "table-in-a-table": (
        WORDS,
        text(
            table(
                2,
                row("Berth", "Times"),
                row(
                    "North",
                    cell(
                        table(2, row("Open", "6:00"), row("Shut", "18:00"), name="Inner"),
                        p("Daily"),
                    ),
                ),
            )
        ),
    ),
    "text-box": (
        WORDS,
        text(
            p("Before the box."),
            p(box(0, 0, p("Mind the gap."), text_anchor_type="paragraph")),
            p("After the box."),
        ),
    ),
    "other-alphabets": (WORDS, text(p("Größe, Ελλάδα, Россия, 港口, שלום, “quoted” – €5 🚢"))),
    "picture-with-a-description": (
        "docx odt",
        text(
            p("The flag:"),
            p(
                frame(
                    x("draw:image", x("office:binary-data", DOT)) + x("svg:desc", "A red flag"),
                    0,
                    0,
                    text_anchor_type="as-char",
                )
            ),
        ),
    ),
    "list-that-starts-later": (
        "docx odt rtf",
        text(
            x(
                "text:list",
                x("text:list-item", p("Seventh"), text_start_value=7),
                x("text:list-item", p("Eighth"), p("It has a second paragraph.")),
                text_style_name="Numbers",
            )
        ),
    ),
    "tabs-and-line-breaks": (WORDS, text(p("Port", TAB, "Leith", BREAK, "Berth", TAB, "North"))),
    "form-controls": (
        "odt",
        text(
            x(
                "office:forms",
                x(
                    "form:form",
                    *(
                        x(
                            "form:checkbox",
                            form_id=name,
                            xml_id=name,
                            form_name=name,
                            form_state=state,
                            form_current_state=state,
                        )
                        for name, state in [("a", "checked"), ("b", "unchecked")]
                    ),
                    form_name="Form",
                ),
            ),
            *(
                p(
                    x(
                        "draw:control",
                        draw_control=name,
                        text_anchor_type="as-char",
                        svg_width="0.4cm",
                        svg_height="0.4cm",
                    ),
                    label,
                )
                for name, label in [("a", " Insured"), ("b", " Inspected")]
            ),
        ),
    ),
    "symbol-font": (
        "doc docx odt rtf",
        text(
            p("The angle ", span("Greek", "&#xF061;"), " is small."),
            automatic=style(
                "Greek", "text", font(fo_font_family="Symbol", style_font_charset="x-symbol")
            ),
        ),
    ),
    "list-and-lines-in-a-cell": (
        WORDS,
        text(
            table(
                2,
                row("Berth", "Needs"),
                row("North | South", cell(p("Always:"), items("Numbers", "Rope", "Lamp"))),
            )
        ),
    ),
    "repeated-cells-and-gaps": (
        SHEETS,
        sheets(
            table(
                4,
                row("A", "B", "C", "D"),
                row(value(7, table_number_columns_repeated=4), table_number_rows_repeated=2),
                row(cell(table_number_columns_repeated=3), cell(p('Say "ahoy"'), p("twice"))),
            )
        ),
    ),
    "two-columns": (
        "pdf",
        text(
            h(1, "Harbour news"),
            x(
                "text:section",
                p(TIDE),
                p(CARGO),
                p(PILOT),
                text_name="News",
                text_style_name="Columns",
            ),
        ),
    ),
    "paragraphs-told-by-indents": (
        "pdf",
        text(*(p(one, look="Indented") for one in (TIDE, CARGO, PILOT))),
    ),
    "lines-of-an-address": (
        "pdf",
        text(
            p(BREAK.join(["Harbour Office", "Quay Street", "Leith"])),
            p(TIDE),
            p(BREAK.join(["Ship: Northern Star", "Master: A. Seaman", "Home port: Bergen"])),
        ),
    ),
    "code-keeps-its-indents": (
        "pdf",
        text(
            p(CARGO),
            *(
                p(x("text:s", text_c=indent) * bool(indent), line, look="Code")
                for indent, line in [
                    (0, "def dues(ship):"),
                    (4, "if ship.is_small():"),
                    (8, "return 0"),
                    (4, "rate = 12"),
                    (4, "return rate * length(ship)"),
                ]
            ),
        ),
    ),
    "bold-lines-that-are-no-headings": (
        "pdf",
        text(
            h(1, "Tides"),
            p(TIDE),
            p("Figure 1 The outer wall", look="Strong"),
            p(CARGO),
            p("Never leave a boat alone while the gates are open.", look="Strong"),
            p(PILOT),
            p("office@example.com", look="Strong"),
            p(CARGO),
            p("The Keeper", look="Strong"),
        ),
    ),
    "headings-told-by-numbers": (
        "pdf",
        text(
            p("1 Arrival", look="Strong"),
            p(TIDE),
            p("1.1 Pilots", look="Strong"),
            p(PILOT),
            p("2 Cargo", look="Strong"),
            p(CARGO),
        ),
    ),
    "speaker-notes": (
        SLIDES,
        slides(
            slide(
                "Tides",
                box(1, 5, p("Twice a day")),
                x("presentation:notes", box(1, 14, p("Pause here."), presentation_class="notes")),
            )
        ),
    ),
    "hidden-slide": (
        SLIDES,
        slides(slide("Shown"), slide("Spare", draw_style_name="Skipped"), slide("End")),
    ),
    "shapes-in-reading-order": (
        SLIDES,
        slides(
            slide(
                "Order",
                box(1, 13, p("Third")),
                x("draw:g", box(1, 9, p("Second"))),
                box(1, 5, p("First")),
            )
        ),
    ),
    "lists-on-a-slide": (
        SLIDES,
        slides(
            slide(
                "Steps",
                box(1, 4, items("Bullets", ("Rope", items("", "Long")), "Lamp")),
                box(1, 10, items("Numbers", "Moor", "Pay")),
            )
        ),
    ),
    "table-on-a-slide": (
        SLIDES,
        slides(
            slide(
                "Ships",
                frame(table(2, row("Port", "Ships"), row("Leith", "12")), 1, 5),
            )
        ),
    ),
    "text-on-the-master": (
        SLIDES,
        slides(
            slide("Sales"),
            slide("Costs"),
            on_master=box(1, 17, p("All figures in thousands of EUR")),
        ),
    ),
    "connectors": (
        SLIDES,
        slides(
            slide(
                "Route",
                box(1, 5, p("Leith"), draw_id="a", xml_id="a"),
                box(1, 12, p("Bergen"), draw_id="b", xml_id="b"),
                x(
                    "draw:connector",
                    draw_start_shape="a",
                    draw_end_shape="b",
                    svg_x1="7cm",
                    svg_y1="7cm",
                    svg_x2="7cm",
                    svg_y2="12cm",
                ),
            )
        ),
    ),
    "colours-on-slides": (
        SLIDES,
        slides(
            slide("Status", shape("Red", 1, 5, p("Dredging")), shape("Green", 8, 5, p("Piling"))),
            slide("One colour is a design", shape("Red", 1, 5, p("Dredging"))),
            slide(
                "Berths",
                frame(
                    table(
                        3,
                        row("Berth", "Mon", "Tue"),
                        row("North", cell(table_style_name="RedCell"), "free"),
                        row("South", "free", cell(p("held"), table_style_name="GreenCell")),
                    ),
                    1,
                    5,
                ),
            ),
            looks="".join(
                style(name + ending, family, x("style:graphic-properties", **fill))
                for name, rgb in (("Red", "#ff0000"), ("Green", "#00b050"))
                for fill in [{"draw_fill": "solid", "draw_fill_color": rgb}]
                for ending, family in (("", "graphic"), ("Cell", "table-cell"))
            ),
        ),
    ),
    "colours-and-indents-in-cells": (
        SHEETS,
        sheets(
            table(
                3,
                row(*(cell(p(name), table_style_name="Band") for name in ("Berth", "Mon", "Tue"))),
                row("North", cell(table_style_name="Taken", table_number_columns_repeated=2)),
                row(cell(p("Inner"), table_style_name="Under")),
                row("South", cell(), cell(p("Dredger"), table_style_name="Late")),
            ),
            looks="".join(
                style(name, "table-cell", look)
                for name, look in {
                    "Band": x("style:table-cell-properties", fo_background_color="#99ccff"),
                    "Taken": x("style:table-cell-properties", fo_background_color="#00ff00"),
                    "Late": font(fo_color="#ff0000"),
                    "Under": x(
                        "style:paragraph-properties", fo_text_align="start", fo_margin_left="10pt"
                    ),
                }.items()
            ),
        ),
    ),
    "link-on-a-slide": (
        SLIDES,
        slides(
            slide(
                "More",
                box(1, 5, p("See the ", link("tide table", "https://example.com/tides"))),
            )
        ),
    ),
    "number-formats": (
        SHEETS,
        sheets(
            table(
                3,
                row("Share", "Day", "Code"),
                row(
                    value(0.125, table_style_name="Share"),
                    value(45351, table_style_name="Day"),
                    value(42, table_style_name="Code"),
                ),
            )
        ),
    ),
    "truth-values": (
        "xls xlsx",
        sheets(
            table(
                2,
                row("Paid", "Due"),
                row(value(1, table_style_name="Truth"), value(0, table_style_name="Truth")),
            )
        ),
    ),
    "formula-results": (
        SHEETS,
        sheets(
            table(
                4,
                row("Number", "Text", "Truth", "Error"),
                row(
                    *(
                        cell(table_formula=f"of:={one}")
                        for one in ("6*7", "UPPER([.B1])", "TRUE()", "1/0")
                    )
                ),
            )
        ),
    ),
    "hidden-rows-columns-and-sheets": (
        SHEETS,
        sheets(
            table(
                2,
                row("Port", "Margin"),
                row("Leith", value(3)),
                row("Oban", value(4), table_visibility="collapse"),
                columns=x("table:table-column")
                + x("table:table-column", table_visibility="collapse"),
            ),
            table(1, row("Draft"), name="Workings", table_style_name="Away"),
        ),
    ),
    "title-merged-above-the-header": (
        SHEETS,
        sheets(
            table(
                2,
                row(cell(p("Ships by port"), table_number_columns_spanned=2), COVERED),
                row(cell(), cell()),
                row("Port", "Ships"),
                row("Leith, north", value(12)),
            )
        ),
    ),
    "comment-and-link-in-cells": (
        SHEETS,
        sheets(
            table(
                2,
                row("Port", "Site"),
                row(
                    cell(comment("Closed in May."), p("Leith")),
                    cell(p(link("Tides", "https://example.com/tides"))),
                ),
            )
        ),
    ),
}
