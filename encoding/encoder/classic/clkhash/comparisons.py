"""A feature's comparison, which gives its tokens."""

from ..tokens import Grams, Tokens
from .formats import BadCellError
from .node import Node


def _numeric(node: Node) -> Tokens:
    resolution, scale = node.whole("resolution", 1, 10_000), 10 ** node.whole("fractional_precision", 0, 100, 0)
    step = round(node.number("thresholdDistance", 0, 1e100) * scale)
    if not step:
        raise node.wrong("thresholdDistance", "rounds to 0 at this fractional_precision")

    def scaled(text: str) -> int:
        try:
            return int(int(text, 10) * scale)
        except ValueError:
            return int(round(float(text) * scale) if scale > 1 else float(text))

    def tokens(text: str) -> list[str]:
        try:
            centre = 2 * resolution * scaled(text)
            over = centre % step
            centre += -over if over < step / 2 else step - over
            return [str(centre + at * step) for at in range(-resolution, resolution + 1)]
        except (ValueError, OverflowError):
            raise BadCellError("a number") from None

    return tokens


def read_ngrams(node: Node, key: str) -> Tokens:
    return Grams(node.whole(key, 1, 1_000), " ", node.flag("positional"))


def read_comparison(node: Node) -> Tokens:
    kind = node.one_of("type", ("ngram", "exact", "numeric"))
    if kind == "exact":
        return lambda text: [text]
    return read_ngrams(node, "n") if kind == "ngram" else _numeric(node)
