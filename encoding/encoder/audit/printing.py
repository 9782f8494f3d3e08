"""The report as files: one page that stands alone and prints well, and its figures as JSON."""

import json
from html import escape
from pathlib import Path

from ..files import atomic_write
from .measuring import Json
from .wording import Section, headline, sections

PAGE, FIGURES = "privacy.html", "privacy.json"
_STYLE = """
body { font: 1rem/1.5 system-ui, sans-serif; color: #1b1f24; max-width: 52rem; margin: auto; padding: 1rem }
h2 { margin-top: 2rem; break-after: avoid }
.verdict { font-size: 1.25rem; font-weight: 600; border-left: 0.4rem solid #1f5fa8; background: #eef3f9; padding: 1rem }
.table { overflow-x: auto; break-inside: avoid }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
th, td { text-align: left; vertical-align: top; padding: 0.4rem 1rem 0.4rem 0; border-bottom: 1px solid #c9ced6 }
thead th { vertical-align: bottom; border-bottom-width: 2px }
tbody th { font-weight: 400 }
"""


def write(report: Json, folder: Path) -> None:
    for name, text in [(FIGURES, json.dumps(report, indent=2)), (PAGE, page(report))]:
        with atomic_write(folder / name) as file:
            file.write(text.encode())


def page(report: Json) -> str:
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Privacy audit</title>
<style>{_STYLE}</style>
<main>
<h1>Privacy audit: what could the server learn?</h1>
<p class="verdict">{escape(headline(report))}</p>
{"".join(map(_section, sections(report)))}</main>
</html>
"""


def _section(section: Section) -> str:
    lines = [f"<h2>{escape(section.title)}</h2>", *(f"<p>{escape(text)}</p>" for text in section.text)]
    if section.table:
        head, *rows = ([escape(cell) for cell in row] for row in section.table)
        lines.append(f'<div class="table" role="region" tabindex="0" aria-label="{escape(section.title)}"><table>')
        lines.append("<thead><tr>" + "".join(f'<th scope="col">{cell}</th>' for cell in head) + "</tr></thead><tbody>")
        for name, *cells in rows:
            lines.append(f'<tr><th scope="row">{name}</th>' + "".join(f"<td>{cell}</td>" for cell in cells) + "</tr>")
        lines.append("</tbody></table></div>")
    return "\n".join(lines) + "\n"
