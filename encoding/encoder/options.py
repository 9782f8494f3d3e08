"""The choices that an encoding offers. The site's editor, its API and `rehearse` are all built from these."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any

from .errors import EncoderError

Value = bool | int | float | str
Values = Mapping[str, Any]

MOST_CHARACTERS = 100_000


@dataclass(frozen=True)
class Option:
    """The default's type is the option's. Text without choices is a whole document."""

    name: str
    label: str
    default: Value
    help: str = ""
    choices: Mapping[Any, str] = field(default_factory=dict)  # each with its label
    least: float = 0
    most: float = 0
    group: str = ""  # the editor folds a named group away until one of its options is used

    @property
    def is_document(self) -> bool:
        return isinstance(self.default, str) and not self.choices

    def checked(self, value: object) -> Value:
        """Takes a value as JSON or a command line gives it."""
        kind = type(self.default)
        if isinstance(value, str) and kind is not str:
            with suppress(KeyError, ValueError):
                value = {"yes": True, "no": False}[value] if kind is bool else kind(value)
        if isinstance(value, str) and self.is_document:  # as a browser's text box would change it
            value = value.replace("\r\n", "\n").strip()
        if kind is float and type(value) is int and abs(value) < 1 << 53:
            value = float(value)
        if isinstance(value, Value) and type(value) is kind and self._allows(value):
            return value
        raise OptionError(self, f"{self.label} must be {self.expected}.")

    def shown(self, value: Value) -> str:
        if self.is_document:
            return f"fingerprint {sha256(str(value).encode()).hexdigest()}"
        if isinstance(value, bool):
            return "Yes" if value else "No"
        return self.choices.get(value) or f"{value:,g}"

    @property
    def expected(self) -> str:
        if self.choices:
            return f"one of: {', '.join(map(str, self.choices))}"
        if self.is_document:
            return f"printable text of at most {MOST_CHARACTERS:,} characters"
        if isinstance(self.default, bool):
            return "yes or no"
        return f"a {'whole ' * isinstance(self.default, int)}number from {self.least:,g} to {self.most:,g}"

    def _allows(self, value: Value) -> bool:
        if self.choices:
            return value in self.choices
        if isinstance(value, str):
            return len(value) <= MOST_CHARACTERS and "".join(value.split()).isprintable()
        return isinstance(value, bool) or self.least <= value <= self.most


class OptionError(EncoderError):
    """A refusal that the editor can show beside one option."""

    def __init__(self, option: Option, message: str) -> None:
        super().__init__(message)
        self.option = option


def completed(options: Iterable[Option], given: Values) -> dict[str, Any]:
    """A checked value for every option."""
    known = {option.name: option for option in options}
    if not given.keys() <= known.keys():
        raise EncoderError(f"This encoding has only these options: {', '.join(known) or 'none'}.")
    return {name: option.checked(given.get(name, option.default)) for name, option in known.items()}
