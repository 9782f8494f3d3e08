"""How the pages about runs write times and figures."""

from django import template

from linkage.comparison import Row, Unit

register = template.Library()


@register.filter
def duration(seconds: float) -> str:
    if seconds < 10:
        return f"{seconds:.1f} s"
    minutes, seconds = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min {seconds} s" if minutes else f"{seconds} s"


@register.filter
def figure(value: float | None, unit: Unit) -> str:
    if value is None:
        return "–"
    return {Unit.COUNT: "{:,.0f}".format, Unit.SHARE: "{:.1%}".format, Unit.SECONDS: duration}[unit](value)


@register.filter
def change(row: Row) -> str:
    """A change too small to show in the unit's last digit is written as none."""
    if row.change is None:
        return "–"
    size = figure(abs(row.change), row.unit)
    if size == figure(0, row.unit):
        return "same"
    return ("+" if row.change > 0 else "−") + size.replace("%", " pts")
