"""The report as one HTML file, with its pictures and fonts inside it and no script."""

import io
from base64 import b64encode
from collections.abc import Iterable
from html import escape
from pathlib import Path

from crackline.reports import document as blocks
from crackline.reports import fonts
from crackline.reports.content import survey_document
from crackline.reports.document import Block, Cell, Document
from crackline.reports.findings import Findings
from crackline.reports.text import storable

STYLE = Path(__file__).with_name("report.css")
POLICY = "default-src 'none'; img-src data:; font-src data:; style-src 'unsafe-inline'"
FIRST_CJK = "\u2e80"


def render(findings: Findings) -> bytes:
    return as_html(survey_document(findings))


def as_html(document: Document) -> bytes:
    stamp = '<span class="stamp">DRAFT</span>' * document.draft
    body = storable(
        f"<header><span>{escape(document.company)}</span>{stamp}</header>"
        f'<main><p class="kind">{escape(document.kind)}</p><h1>{escape(document.title)}</h1>'
        f"{_all(document.blocks, document)}</main><footer>{escape(document.footer)}</footer>"
    )
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{escape(storable(document.title))}</title>"
        f"<style>{STYLE.read_text('utf-8')}{_font_faces(body)}</style></head>"
        f"<body>{body}</body></html>\n"
    ).encode()


def _all(stack: Iterable[Block], document: Document) -> str:
    return "\n".join(_block(block, document) for block in stack)


def _block(block: Block, document: Document) -> str:
    match block:
        case blocks.Heading(text, level, anchor):
            name = f' id="{escape(anchor)}"' * bool(anchor)
            return f"<h{level + 1}{name}>{escape(text)}</h{level + 1}>"
        case blocks.Paragraph(text, tone):
            return f'<p class="{tone}">{escape(text)}</p>'
        case blocks.Bullets(points):
            return f"<ul>{''.join(f'<li>{escape(point)}</li>' for point in points)}</ul>"
        case blocks.Facts(pairs, across):
            items = (f"<dt>{escape(name)}</dt><dd>{escape(value)}</dd>" for name, value in pairs)
            return f'<dl style="--across:{across}">{"".join(items)}</dl>'
        case blocks.Tiles(pairs):
            return _labelled("tiles", pairs)
        case blocks.Signature(pairs):
            return _labelled("signature", [(value, name) for name, value in pairs])
        case blocks.Table():
            return _table(block)
        case blocks.Figure():
            return _figure(block, document)
        case blocks.Legend(keys, stacked):
            items = (f"<span>{_cell(key)}</span>" for key in keys)
            return f'<p class="legend{" stacked" * stacked}">{"".join(items)}</p>'
        case blocks.Beside(stacks, widths_pt):
            items = (
                f'<div style="flex:{width:.1f}">{_all(stack, document)}</div>'
                for stack, width in zip(stacks, widths_pt, strict=True)
            )
            return f'<div class="beside">{"".join(items)}</div>'
        case blocks.Contents():
            titles = (each for each in document.blocks if isinstance(each, blocks.Heading))
            links = (_cell(Cell(each.text, link=each.anchor)) for each in titles if each.level == 1)
            return f"<nav>{''.join(links)}</nav>"


def _labelled(kind: str, pairs: Iterable[tuple[str, str]]) -> str:
    items = (f"<div><b>{escape(value)}</b>{escape(name)}</div>" for value, name in pairs)
    return f'<div class="{kind}">{"".join(items)}</div>'


def _cell(cell: str | Cell) -> str:
    if isinstance(cell, str):
        return escape(cell)
    text = escape(cell.text)
    return (
        f'<i style="background:{cell.colour}"></i>' * bool(cell.colour)
        + (f'<a href="#{escape(cell.link)}">{text}</a>' if cell.link else text)
        + f"<small>{escape(cell.detail)}</small>" * bool(cell.detail)
    )


def _table(table: blocks.Table) -> str:
    whole = sum(column.share for column in table.columns)
    kinds = [' class="number"' * column.numeric for column in table.columns]
    head = "".join(
        f'<th{kind} style="width:{column.share / whole:.1%}">{escape(column.title)}</th>'
        for kind, column in zip(kinds, table.columns, strict=True)
    )
    rows = (
        "".join(f"<td{kind}>{_cell(cell)}</td>" for kind, cell in zip(kinds, row, strict=True))
        for row in table.rows
    )
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    return (
        f'<div class="table{" total" * table.total}"><table>'
        f"<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>"
    )


def _figure(figure: blocks.Figure, document: Document) -> str:
    width, height = figure.size_pt
    caption, photo = escape(figure.caption), ""
    if figure.jpeg:
        data = b64encode(document.pictures[figure.jpeg]).decode()
        across, down = (1 - figure.margin_pt / side for side in figure.size_pt)
        photo = (
            f'<img alt="{caption}" style="width:{across:.3%};height:{down:.3%}" loading="lazy" '
            f'src="data:image/jpeg;base64,{data}">'
        )
    zoom = ' tabindex="0"' * bool(photo)
    return (
        f'<figure><div{zoom} style="--width:{width};--aspect:{width / height:.4f}">'
        f"<div>{photo}{figure.svg}</div></div><figcaption>{caption}</figcaption></figure>"
    )


def _font_faces(body: str) -> str:
    """The text faces, and just those CJK letters that the page uses."""
    faces = [
        (fonts.TEXT_FAMILY, 400, fonts.REGULAR.read_bytes()),
        (fonts.TEXT_FAMILY, 600, fonts.SEMIBOLD.read_bytes()),
    ]
    if letters := "".join(letter for letter in set(body) if letter >= FIRST_CJK):
        faces.append((fonts.CJK_FAMILY, 400, _subset(fonts.CJK, letters)))
    return "".join(
        f'@font-face{{font-family:"{family}";font-weight:{weight};'
        f"src:url(data:font/sfnt;base64,{b64encode(data).decode()})}}"
        for family, weight, data in faces
    )


def _subset(path: Path, letters: str) -> bytes:
    from fontTools import subset

    options, file = subset.Options(layout_features=[]), io.BytesIO()
    options.drop_tables += ["GSUB", "GPOS", "BASE", "vhea", "vmtx", "VORG"]  # slow, and unused
    with subset.load_font(path, options) as font:
        subsetter = subset.Subsetter(options)
        subsetter.populate(text=letters)
        subsetter.subset(font)
        font.save(file)
    return file.getvalue()
