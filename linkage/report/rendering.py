"""A report as HTML. The site's pages and the printable file are made of the same parts."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from . import charts, words
from .fields import field_label

_ROOT = Path(__file__).parents[2]

_templates = Environment(
    loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
)
_templates.globals["charts"] = charts
_templates.filters |= {
    "count": lambda number: f"{number:,.0f}",
    "percent": words.percent,
    "threshold": words.threshold,
    "rate": words.rate,
    "field_label": field_label,
}


def part(name: str, report: dict[str, Any], **more: Any) -> Markup:
    """One template's HTML. The report's `names`, if it has any, take the place of the files' ids."""
    names = report.get("names", report["files"])
    return Markup(_templates.get_template(f"{name}.html").render(report=report, names=names, **more))


def render(report: dict[str, Any], *, title: str = "Linkage quality report") -> str:
    """One file that needs nothing else to be read or printed."""
    styles = inline_styles("report.css")
    return str(part("printable", report, title=title, styles=styles))


def inline_styles(own: str) -> Markup:
    """The site's styles and a page's own, for a file that stands alone. The wheel keeps them inside `pprl_site`."""
    folder = installed if (installed := _ROOT / "pprl_site/static").is_dir() else _ROOT / "static"
    return Markup("".join((folder / name).read_text("utf-8") for name in ("site.css", own)))
