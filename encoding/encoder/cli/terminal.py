"""Talking to a person when there is one, and never waiting for an answer when there is not."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from getpass import getpass
from pathlib import Path
from typing import TextIO

from tqdm import tqdm

from ..errors import EncoderError
from ..progress import Progress
from ..questions import Question


def is_interactive() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def say(*lines: str, file: TextIO | None = None) -> None:
    """Names come from the server and from data files, so their control characters must not reach the terminal."""
    for line in lines:
        text = "".join(letter if letter.isprintable() else " " for letter in line)
        encoding = sys.stdout.encoding or "utf-8"  # a Windows log file cannot hold every name
        print(text.encode(encoding, "replace").decode(encoding), file=file)


def say_facts(facts: dict[str, str]) -> None:
    say_table(list(facts.items()))


def say_table(rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    say(*("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows))


def secret(name: str, path: Path | None, *, twice: bool = False) -> str:
    """From a file, the environment or a hidden prompt. Never from an argument, which other users can see."""
    variable = f"VEILMATCH_{name.upper()}"
    if path:
        try:
            return path.read_text("utf-8-sig").strip()
        except UnicodeDecodeError:
            raise EncoderError(f"The {name} file must be saved as UTF-8 text.") from None
    if variable in os.environ:
        return os.environ[variable].strip()
    if not is_interactive():
        raise EncoderError(f"The {name} is needed. Set {variable}, or give --{name}-file.")
    typed = getpass(f"{'New ' + name if twice else name.capitalize()}: ")
    if twice and getpass("Once more: ") != typed:
        raise EncoderError(f"The two {name}s differ.")
    return typed.strip()


def answer(question: Question) -> str:
    if not is_interactive():
        raise question
    say(question.text, *(f"  {choice}: {label}" for choice, label in question.choices.items()))
    while (choice := input("Your answer: ").strip()) not in question.choices:
        say("Type what stands before one of the colons.")
    return choice


@contextmanager
def progress_bar() -> Iterator[Progress]:
    layout = "{desc}{percentage:3.0f}% |{bar}| {elapsed}"
    with tqdm(bar_format=layout, total=1, leave=False, disable=None, delay=0.5) as bar:

        def show(stage: str, done: int, total: int) -> None:
            bar.set_description(stage.capitalize(), refresh=False)
            bar.update(done / max(total, 1) - bar.n)

        yield show
