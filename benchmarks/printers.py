"""Four programs that print a list of documents as one PDF, with a page of `CUT` after each.

A document is a list of (kind, value) blocks. Lengths are in points.
"""

import re
import subprocess
from dataclasses import dataclass
from html import escape

CUT = "CUTHERE"
WIDTH = 480
NUMBER = re.compile(r"[-$(\s]*[\d,.]+[)%\s]*")


def narrowest(rows, size):
    """For each column, a width that holds its longest word."""
    words = (" ".join(column).split() for column in zip(*rows, strict=True))
    return [max(map(len, column), default=1) * size * 0.62 + 12 for column in words]


@dataclass
class Table:
    rows: list
    spans: dict  # From (row, column) to the number of columns.
    style: str
    size: int
    padding: int
    is_wide: bool

    def widths(self):
        least = narrowest(self.rows, self.size)
        wishes = [max(map(len, c)) * self.size * 0.55 + 1 for c in zip(*self.rows, strict=True)]
        extra = [max(wish + 12 - width, 1) for wish, width in zip(wishes, least, strict=True)]
        share = (WIDTH - sum(least)) / sum(extra)
        share = share if self.is_wide else min(share, 1)
        return [width + more * share for width, more in zip(least, extra, strict=True)]

    def cells(self, y):
        """The column, span, text and alignment of each cell in a row."""
        x = 0
        while x < len(self.rows[y]):
            span, filled = self.spans.get((y, x), 1), [row[x] for row in self.rows if row[x]]
            is_numeric = x and 2 * sum(bool(NUMBER.fullmatch(c)) for c in filled) > len(filled)
            side = "center" if x and span > 1 else "right" if is_numeric else "left"
            yield x, span, self.rows[y][x], side
            x += span

    def is_bold(self, y):
        return y == 0 or (y, 0) in self.spans

    def is_shaded(self, y):
        return y % 2 == 0 if self.style == "zebra" else self.style == "banner" and y == 0

    def has_rule_above(self, y):
        is_outer = self.style in ("booktabs", "frame") and y in (0, 1, len(self.rows))
        return is_outer or self.style in ("grid", "rows")

    def has_rule_before(self, x):
        count = len(self.rows[0])
        by_style = {"grid": True, "frame": x in (0, count), "columns": 0 < x < count}
        return by_style.get(self.style, False)


def run(*command, folder):
    subprocess.run(command, check=True, capture_output=True, cwd=folder)


def html_table(table):
    widths, lines = table.widths(), []
    for y in range(len(table.rows)):
        line = ""
        for x, span, text, side in table.cells(y):
            edges = {
                "top": table.has_rule_above(y),
                "bottom": table.has_rule_above(y + 1),
                "left": table.has_rule_before(x),
                "right": table.has_rule_before(x + span),
            }
            css = "".join(
                f"border-{e}:{'1px solid #444' if on else 'none'};" for e, on in edges.items()
            )
            shade = ' bgcolor="#e4e8ee"' * table.is_shaded(y)
            text = f"<b>{escape(text)}</b>" if table.is_bold(y) else escape(text)
            line += (
                f'<td colspan="{span}" align="{side}"'
                f' width="{sum(widths[x : x + span]) * 4 / 3:.0f}"'
                f' valign="{"middle" if table.padding == 2 else "top"}"{shade}'
                f' style="{css}box-sizing:border-box;padding:{table.padding}pt 4pt">'
                f'<span style="font-size:{table.size}pt">{text}</span></td>'
            )
        lines.append(f"<tr>{line}</tr>")
    css = f"border-collapse:collapse;font-size:{table.size}pt"
    start = f'<table width="{sum(widths) * 4 / 3:.0f}" cellspacing="0" style="{css}">'
    return f"{start}<thead>{lines[0]}</thead><tbody>{''.join(lines[1:])}</tbody></table>"


def html_block(kind, value, is_browser):
    """LibreOffice knows little CSS, so it gets plainer forms."""
    match kind:
        case "heading":
            return f'<h2 style="page-break-before:always">{escape(value)}</h2>'
        case "table":
            return html_table(value)
        case "columns":
            text = "".join(f"<p>{escape(paragraph)}</p>" for paragraph in value)
            tag = 'div style="columns:2"' if is_browser else 'multicol cols="2" gutter="24"'
            return f"<{tag}>{text}</{tag.split()[0]}>"
        case "chart" if is_browser:
            marks = "".join(
                f'<path d="M30 {130 - n}H460" stroke="#bbb"/><text y="{134 - n}">{n}</text>'
                for n in range(0, 101, 25)
            )
            for n, (label, height) in enumerate(value):
                x, y = 50 + 58 * n, 130 - height
                marks += f'<rect x="{x}" y="{y}" width="34" height="{height}" fill="#47a"/>'
                marks += (
                    f'<text x="{x}" y="{y - 4}">{height}</text><text x="{x}" y="148">{label}</text>'
                )
            return f'<svg width="480" height="160">{marks}</svg>'
        case "chart":
            return "".join(f"<p>{label} {'█' * (n // 4)} {n}</p>" for label, n in value)
        case "leader":
            return f"<pre>{escape(value[0].ljust(62, '.'))}{value[1]:.>4}</pre>"
        case "ends" if is_browser:
            return f'<p><b>{escape(value[0])}</b><span style="float:right">{value[1]}</span></p>'
        case "ends":
            return f"<p><b>{escape(value[0])}</b>{'&nbsp;' * 40}{value[1]}</p>"
    return f"<p>{escape(value)}</p>"


def write_html(documents, path, is_browser):
    body = "".join(
        "".join(html_block(*block, is_browser) for block in blocks)
        + f'<p style="page-break-before:always">{CUT}</p>'
        for blocks in documents
    )
    font = "Liberation Sans" if is_browser else "Liberation Serif"
    css = f"@page{{size:21cm 29.7cm;margin:1.8cm}}body{{font-family:'{font}';font-size:10pt}}"
    head = f'<head><meta charset="utf-8"><style>{css}</style></head>'
    source = path.with_suffix(".html")
    source.write_text(f"<!DOCTYPE html><html>{head}<body>{body}</body></html>", "utf-8")
    return source


def chromium(documents, path):
    flags = (
        "--headless --no-sandbox --disable-gpu --disable-background-networking --disable-sync"
        " --disable-component-update --no-first-run --no-pdf-header-footer"
    ).split()
    flags += [f"--user-data-dir={path.parent / 'browser'}", f"--print-to-pdf={path}"]
    run("chromium", *flags, write_html(documents, path, True).as_uri(), folder=path.parent)


def libreoffice(documents, path):
    flags = [f"-env:UserInstallation={(path.parent / 'office').as_uri()}", "--headless"]
    flags += ["--infilter=HTML (StarWriter)", "--convert-to", "pdf"]
    run("soffice", *flags, write_html(documents, path, False), folder=path.parent)


def tex(text):
    text = re.sub(r"([-\[\]*'])", r"{\1}", re.sub(r"([#%&])", r"\\\1", text))
    return text.replace("$", r"{\char36}")


def tex_table(table):
    widths, lines = table.widths(), []
    sides = {"left": r"\raggedright", "right": r"\raggedleft", "center": r"\centering"}
    for y in range(len(table.rows)):
        cells = []
        for x, span, text, side in table.cells(y):
            left, right = (
                "|" * (not x and table.has_rule_before(0)),
                "|" * table.has_rule_before(x + span),
            )
            width = sum(widths[x : x + span]) - 8
            form = rf"{left}>{{{sides[side]}\arraybackslash}}p{{{width:.0f}pt}}{right}"
            text = rf"\textbf{{{tex(text)}}}" if table.is_bold(y) else tex(text)
            cells.append(
                rf"\multicolumn{{{span}}}{{{form}}}{{"
                + r"\cellcolor{black!10}" * table.is_shaded(y)
                + text
                + "}"
            )
        lines.append("&".join(cells) + r"\\" + r"\hline" * table.has_rule_above(y + 1))
    return (
        rf"{{\fontsize{{{table.size}}}{{{table.size + 2}}}\selectfont"
        rf"\def\arraystretch{{{1 + table.padding / 8}}}\begin{{longtable}}{{{'l' * len(widths)}}}"
        + "\n".join([r"\hline" * table.has_rule_above(0), lines[0], r"\endhead", *lines[1:]])
        + r"\end{longtable}}"
    )


def tex_block(kind, value):
    match kind:
        case "heading":
            return rf"\section*{{{tex(value)}}}"
        case "table":
            return tex_table(value)
        case "columns":
            return r"\begin{multicols}{2}" + "\n\n".join(map(tex, value)) + r"\end{multicols}"
        case "chart":
            bars = (rf"\shortstack{{{n}\\\rule{{28pt}}{{{n}pt}}\\{label}}}" for label, n in value)
            return r"\qquad".join(bars)
        case "leader":
            return rf"{tex(value[0])}\dotfill {value[1]}"
        case "ends":
            return rf"\textbf{{{tex(value[0])}}}\hfill {value[1]}"
    return tex(value)


def pdflatex(documents, path):
    start = (
        r"\documentclass{article}\usepackage[a4paper,margin=1.8cm]{geometry}"
        r"\usepackage{array,longtable,multicol}\usepackage[table]{xcolor}\pagestyle{empty}"
        r"\parindent0pt\parskip6pt\tabcolsep4pt\LTchunksize=200\begin{document}"
    )
    body = "".join(
        "\n\n".join(tex_block(*block) for block in blocks) + f"\n\\clearpage {CUT}\\clearpage\n"
        for blocks in documents
    )
    path.with_suffix(".tex").write_text(start + body + r"\end{document}", "utf-8")
    for _ in range(2):  # A long table learns its widths in the first run.
        run("pdflatex", "-interaction=nonstopmode", path.stem, folder=path.parent)


def reportlab(documents, path):
    from reportlab import platypus
    from reportlab.graphics.charts.barcharts import VerticalBarChart
    from reportlab.graphics.shapes import Drawing
    from reportlab.lib.styles import ParagraphStyle

    def paragraph(text, size=10, is_bold=False, side="left", after=0):
        style = ParagraphStyle("", fontSize=size, leading=size * 1.2, spaceAfter=after)
        style.alignment = ("left", "center", "right").index(side)
        return platypus.Paragraph(f"<b>{escape(text)}</b>" if is_bold else escape(text), style)

    def drawn(table):
        rows = [[""] * len(row) for row in table.rows]
        style = [(f"{side}PADDING", (0, 0), (-1, -1), table.padding) for side in ("TOP", "BOTTOM")]
        for y, row in enumerate(rows):
            for x, span, text, side in table.cells(y):
                row[x] = paragraph(text, table.size, table.is_bold(y), side)
                wanted = {
                    ("SPAN",): span > 1,
                    ("BACKGROUND", "#e4e8ee"): table.is_shaded(y),
                    ("LINEABOVE", 0.5, "black"): table.has_rule_above(y),
                    ("LINEBELOW", 0.5, "black"): table.has_rule_above(y + 1),
                    ("LINEBEFORE", 0.5, "black"): table.has_rule_before(x),
                    ("LINEAFTER", 0.5, "black"): table.has_rule_before(x + span),
                }
                style += [
                    (c[0], (x, y), (x + span - 1, y), *c[1:]) for c, on in wanted.items() if on
                ]
        return platypus.Table(rows, table.widths(), style=style, repeatRows=1, spaceAfter=10)

    def flowable(kind, value):
        match kind:
            case "heading":
                return paragraph(value, 14, True, after=10)
            case "table":
                return drawn(value)
            case "columns":
                return platypus.BalancedColumns([paragraph(text, after=8) for text in value])
            case "chart":
                chart = VerticalBarChart()
                chart.width, chart.data, chart.barLabelFormat = 360, [[n for _, n in value]], "%d"
                chart.categoryAxis.categoryNames, chart.y = [label for label, _ in value], 25
                return Drawing(420, 130, chart)
            case "leader":
                return paragraph(f"{value[0]} {'. ' * 30}{value[1]}", after=4)
            case "ends":
                return platypus.Table([value], (400, 80))
        return paragraph(value, after=8)

    story = []
    for blocks in documents:
        story += [flowable(*block) for block in blocks]
        story += [platypus.PageBreak(), paragraph(CUT), platypus.PageBreak()]
    platypus.SimpleDocTemplate(str(path), leftMargin=50, rightMargin=50).build(story)


PRINTERS = {printer.__name__: printer for printer in (chromium, libreoffice, pdflatex, reportlab)}
