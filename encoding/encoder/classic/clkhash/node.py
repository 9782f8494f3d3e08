"""Reads a JSON document piece by piece, and says where it is wrong."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from ...errors import EncoderError

_REQUIRED: Any = object()


@dataclass(frozen=True)
class Node:
    """An object in a linkage schema. A key without a default must be there."""

    content: dict[str, Any]
    path: str = ""

    def __contains__(self, key: str) -> bool:
        return key in self.content

    def wrong(self, key: str, problem: str) -> EncoderError:
        return EncoderError(f"In the linkage schema, {self.path}{key[:40]} {problem}.")

    def only(self, *keys: str) -> None:
        for key in self.content.keys() - {*keys}:
            raise self.wrong(key, f"does not belong there. Allowed: {', '.join(keys)}")

    def _get(self, key: str, kinds: tuple[type, ...], expected: str, default: Any) -> Any:
        if key not in self.content:
            if default is _REQUIRED:
                raise self.wrong(key, "is missing")
            return default
        if type(self.content[key]) not in kinds:
            raise self.wrong(key, f"must be {expected}")
        return self.content[key]

    def child(self, key: str, default: Any = _REQUIRED) -> "Node":
        return Node(self._get(key, (dict,), "an object", default), f"{self.path}{key}.")

    def children(self, key: str) -> list["Node"]:
        items = self._get(key, (list,), "a list", _REQUIRED)
        listed = Node({f"{key}[{at}]": item for at, item in enumerate(items)}, self.path)
        return [*map(listed.child, listed.content)]

    def texts(self, key: str) -> list[str]:
        items = self._get(key, (list,), "a list", _REQUIRED)
        if not all(isinstance(item, str) for item in items):
            raise self.wrong(key, "must hold only text")
        return [*items]

    def text(self, key: str, default: Any = _REQUIRED) -> Any:
        return self._get(key, (str,), "text", default)

    def flag(self, key: str) -> bool:
        return bool(self._get(key, (bool,), "true or false", False))

    def one_of(self, key: str, choices: Collection[str], default: Any = _REQUIRED) -> Any:
        if (value := self.text(key, default)) not in choices:
            raise self.wrong(key, f"must be one of: {', '.join(choices)}")
        return value

    def number(self, key: str, least: float, most: float, default: Any = _REQUIRED) -> Any:
        value = self._get(key, (int, float), "a number", default)
        if key in self and not least <= value <= most:
            raise self.wrong(key, f"must be from {least:,g} to {most:,g}")
        return value

    def whole(self, key: str, least: float, most: float, default: Any = _REQUIRED) -> Any:
        value = self.number(key, least, most, default)
        if key in self and value % 1:
            raise self.wrong(key, "must be a whole number")
        return int(value) if key in self else value
