"""A comparison as HTML with SVG: a page of its own, or the picture in the schema editor."""

import json
from dataclasses import dataclass
from functools import cache
from itertools import product
from math import floor, log10
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from encoding.encoder.schema import DEFAULT_ENCODING

from ..report.rendering import inline_styles

Json = dict[str, Any]

OWN_FIGURES = Path(__file__).with_name("methods.json")  # as compare_methods wrote it, on the project's synthetic set
_LEFT, _RIGHT, _TOP, _BOTTOM = 44, 352, 36, 246
_NAMED_TICKS = {0: "0", 1e-4: "0.01%", 1e-3: "0.1%", 1e-2: "1%", 0.1: "10%", 1: "100%"}
_BROKEN = 0.5  # the share named at which a better attack no longer matters
_APART = 15  # between the middles of two labels
_OFFSETS = sorted(product(range(-5 * _APART, 5 * _APART + 1, 5), repeat=2), key=lambda at: at[0] ** 2 + at[1] ** 2)

_templates = Environment(
    loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
)


@dataclass(frozen=True)
class Scatter:
    """Quality upwards, and the share named to the right, on a log scale that starts with nobody."""

    methods: list[Json]

    @property
    def _lowest(self) -> float:
        return min(floor(5 * min(each["f1"] for each in self.methods)) / 5, 0.8)

    def x(self, share: float) -> float:
        decades = max(log10(share) + 5, 0.5) if share else 0
        return round(_LEFT + 14 + decades / 5 * (_RIGHT - _LEFT - 14), 1)

    def y(self, f1: float) -> float:
        return round(_BOTTOM - (f1 - self._lowest) / (1 - self._lowest) * (_BOTTOM - _TOP), 1)

    @property
    def across(self) -> dict[float, str]:
        return {self.x(share): label for share, label in _NAMED_TICKS.items()}

    @property
    def up(self) -> dict[float, str]:
        return {self.y(f1): f"{f1:.2f}" for step in range(5) for f1 in [self._lowest + step * (1 - self._lowest) / 4]}

    @property
    def marks(self) -> list[tuple[float, float, float, float]]:
        """Each method's point, and the nearest free place for its number."""
        points = [(self.x(each["reidentified"]), self.y(each["f1"])) for each in self.methods]
        labels: list[tuple[float, float]] = []

        def is_free(x: float, y: float) -> bool:
            return (
                _LEFT + 8 < x < _RIGHT + 20
                and _TOP - 12 < y < _BOTTOM - 6
                and all(max(abs(x - a), abs(y - b)) >= _APART for a, b in labels)
                and all(max(abs(x - a), abs(y - b)) >= _APART - 3 for a, b in points)
            )

        for x, y in points:
            labels.append(next((at for dx, dy in _OFFSETS if is_free(*(at := (x + dx, y + dy)))), (x, y)))
        return [(*point, round(x, 1), round(y, 1)) for point, (x, y) in zip(points, labels, strict=True)]


def is_unproven(method: Json) -> bool:
    """Only the default has met an attack that was made for it. If another withstands the rest, that says little."""
    return bool(method["encoding"] != DEFAULT_ENCODING and method["reidentified"] < _BROKEN)


def named(method: Json) -> str:
    share = method["reidentified"]
    text = "None" if not share else "Under 0.01%" if share < 1e-4 else f"{share:.{2 if share < 0.1 else 0}%}"
    return text + "†" * is_unproven(method)


def picture(figures: Json, encoding: str = "") -> Markup:
    """The methods of `encoding` stand out."""
    return Markup(_render("picture", figures, chosen=encoding))


def page(figures: Json) -> str:
    """One file that needs nothing else."""
    return _render("page", figures, chosen="", styles=inline_styles("methods.css"))


def table(figures: Json) -> str:
    """In Markdown."""
    rows = [["Method", "Precision", "Recall", "F1", "Named", "Attacks tried", "CPU seconds", "Bytes a record"]]
    rows.append(["---"] * len(rows[0]))
    for each in figures["methods"]:
        quality = (f"{each[name]:.3f}" for name in ("precision", "recall", "f1"))
        privacy = named(each), "; ".join(each["attacks"]).lower()
        rows.append([each["label"], *quality, *privacy, f"{each['cpu_seconds']:.1f}", f"{each['bytes_a_record']:,}"])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


@cache
def own_picture(encoding: str) -> Markup:
    return picture(json.loads(OWN_FIGURES.read_bytes()), encoding)


def _render(name: str, figures: Json, **more: Any) -> str:
    methods = figures["methods"]
    attacks = [*dict.fromkeys(attack for each in methods for attack in each["attacks"])]
    letters = {attack: chr(ord("a") + place) for place, attack in enumerate(attacks)}
    most = {name: max(each[name] for each in methods) or 1 for name in ("cpu_seconds", "bytes_a_record")}
    values = {"scatter": Scatter(methods), "letters": letters, "most": most, "named": named, "is_unproven": is_unproven}
    return _templates.get_template(f"{name}.html").render(**figures, **values, **more)
