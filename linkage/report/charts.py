"""The report's charts as shapes with coordinates, which templates/chart.html draws as SVG."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from math import ceil, floor, log10
from typing import Any

Json = dict[str, Any]
Point = tuple[float, float]

WIDTH, HEIGHT = 380, 220
LEFT, RIGHT, TOP, BOTTOM = 48, 362, 26, 178


@dataclass(frozen=True)
class Axis:
    title: str
    ticks: dict[float, str]  # the first and the last are its ends
    scale: Callable[[float], float] = float

    def share(self, value: float) -> float:
        low, *_, high = map(self.scale, self.ticks)
        return (self.scale(value) - low) / (high - low)


@dataclass
class Chart:
    description: str
    across: Axis
    up: Axis
    bars: list[Json] = field(default_factory=list)
    lines: list[Json] = field(default_factory=list)
    dots: list[Json] = field(default_factory=list)

    def x(self, value: float) -> float:
        return round(LEFT + self.across.share(value) * (RIGHT - LEFT), 1)

    def y(self, value: float) -> float:
        return round(BOTTOM - self.up.share(value) * (BOTTOM - TOP), 1)

    def line(self, kind: str, label: str, points: Sequence[Point]) -> None:
        self.lines.append(
            {"kind": kind, "label": label, "points": " ".join(f"{self.x(x)},{self.y(y)}" for x, y in points)}
        )


def _short(number: float) -> str:
    return next(
        (f"{number / unit:g}{mark}" for unit, mark in ((1e6, "M"), (1e3, "k")) if number >= unit), f"{number:g}"
    )


def _linear(title: str, most: float) -> Axis:
    most = max(most, 1)
    step = next(size for each in (1, 2, 5, 10) if (size := each * 10 ** floor(log10(most / 4))) >= most / 4)
    return Axis(title, {place * step: _short(place * step) for place in range(ceil(most / step) + 1)})


def _percent(title: str) -> Axis:
    return Axis(title, {share: f"{share:.0%}" for share in (0, 0.25, 0.5, 0.75, 1)})


def histogram(report: Json) -> Chart:
    """On a log scale: nearly all pairs lie at the two ends, and the few between are what matters."""
    counts, (low, high) = report["histogram"], report["doubtful_band"]
    ticks = {0.0: "0"} | {10.0**power: _short(10**power) for power in range(ceil(log10(max(*counts, 10))) + 1)}
    up = Axis("Pairs, on a log scale", ticks, lambda count: log10(count) if count else -0.5)
    chart = Chart("Pairs by their probability of being one person", _percent("Probability of being one person"), up)
    for place, count in enumerate(counts):
        start, end = place / len(counts), (place + 1) / len(counts)
        chart.bars.append(
            {
                "kind": "doubtful" if low <= start < high else "clear",
                "x": chart.x(start),
                "y": chart.y(count),
                "width": round(chart.x(end) - chart.x(start) - 1, 1),
                "height": round(BOTTOM - chart.y(count), 1),
                "title": f"{start:.0%} to {end:.0%}: {count:,}",
            }
        )
    return chart


def _errors(when: str, across: Axis, rows: Sequence[tuple[float, Json]]) -> list[Chart]:
    """One chart a kind, since missed links are often ten times as many."""
    pair = []
    for kind in ("false", "missed"):
        title, points = f"{kind.capitalize()} links per 1,000", [(x, row[f"{kind}_per_1000"]) for x, row in rows]
        pair.append(Chart(f"{title} {when}", across, _linear(title, max(y for _, y in points))))
        pair[-1].line(kind, "", points)
    return pair


def thresholds(report: Json) -> list[Chart]:
    used = report["threshold"]
    rows = [(row["probability"], row) for row in report["curve"] if row["probability"] <= max(0.99, used)]
    pair = _errors("at each threshold", _percent("Link above this probability"), rows)
    for chart in pair:
        chart.line("guide", "This run", [(used, 0), (used, max(chart.up.ticks))])
    return pair


def review(report: Json) -> list[Chart]:
    rows = [(0, report["estimated"]), *((row["pairs"], row) for row in report["review"])]
    return _errors("left after a review", _linear("Pairs reviewed", rows[-1][0]), rows)


def calibration(report: Json) -> Chart:
    chart = Chart("Real matches against stated probability", _percent("Stated probability"), _percent("Really matches"))
    chart.line("guide", "Perfect calibration", [(0, 0), (1, 1)])
    for each in report["measured"]["calibration"]:
        title = f"{each['pairs']:,} pairs: {each['probability']:.1%} stated, {each['matches']:.1%} real"
        chart.dots.append({"x": chart.x(each["probability"]), "y": chart.y(each["matches"]), "title": title})
    return chart
