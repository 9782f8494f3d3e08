"""A feature's format: which cells are valid, and the text that is hashed. No message holds a cell."""

import re
from collections.abc import Callable
from datetime import datetime
from math import inf

from .node import Node

ENCODINGS = ("ascii", "utf-8", "utf-16", "utf-32")

Format = Callable[[str, bool], str]
"""From a cell, and whether to validate it, to its canonical text. Raises BadCellError."""


class BadCellError(Exception):
    """Says what the cell should have been."""


def _string(node: Node) -> Format:
    node.only(
        "type", "description", "encoding", *["pattern"] if "pattern" in node else ["case", "minLength", "maxLength"]
    )
    try:
        pattern = re.compile(node.text("pattern")) if "pattern" in node else None
    except (re.error, OverflowError, RecursionError):
        raise node.wrong("pattern", "is not a regular expression") from None
    case = node.one_of("case", ("upper", "lower", "mixed"), "mixed")
    shortest, longest = node.whole("minLength", 0, inf, 0), node.whole("maxLength", 1, inf, inf)

    def canonical(cell: str, validate: bool) -> str:
        if not validate:
            return cell
        if pattern and not pattern.fullmatch(cell):
            raise BadCellError("text that matches the schema's pattern")
        if len(cell) < shortest:
            raise BadCellError(f"at least {shortest} characters")
        if len(cell) > longest:
            raise BadCellError(f"at most {longest} characters")
        if case != "mixed" and cell != (cell.upper() if case == "upper" else cell.lower()):
            raise BadCellError(f"text in {case} case")
        return cell

    return canonical


def _integer(node: Node) -> Format:
    node.only("type", "description", "minimum", "maximum")
    least, most = node.whole("minimum", -inf, inf, -inf), node.whole("maximum", -inf, inf, inf)

    def canonical(cell: str, validate: bool) -> str:
        try:
            number = int(cell, 10)
        except ValueError:
            raise BadCellError("a whole number") from None
        if validate and not least <= number <= most:
            raise BadCellError(f"a number of at least {least}" if number < least else f"a number of at most {most}")
        return str(number)

    return canonical


def _date(node: Node) -> Format:
    node.only("type", "description", "format")
    form = node.text("format")

    def canonical(cell: str, validate: bool) -> str:
        try:
            day = datetime.strptime(cell, form)
        except (ValueError, re.error):
            raise BadCellError(f"a date in the form {form}") from None
        return f"{day.year}{day.month:02}{day.day:02}"  # clkhash on Linux does not pad a year before 1000

    return canonical


def _enum(node: Node) -> Format:
    node.only("type", "description", "values")
    values = frozenset(node.texts("values"))

    def canonical(cell: str, validate: bool) -> str:
        if validate and cell not in values:
            raise BadCellError("one of the values that the schema lists")
        return cell

    return canonical


_FORMATS = {"string": _string, "integer": _integer, "date": _date, "enum": _enum}


def read_format(node: Node) -> Format:
    return _FORMATS[node.one_of("type", _FORMATS)](node)
