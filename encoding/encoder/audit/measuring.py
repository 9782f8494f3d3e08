"""Runs the attacks that apply, and scores them against what the custodian knows."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..crypto import derive_key
from ..errors import EncoderError
from ..progress import Progress, silent
from ..records import Records
from ..salted.schema import SaltedSchema
from ..schema import SMALLEST_POPULATION, Schema
from .arrays import Places, numbered
from .guesses import CONFIDENT, Attempt
from .information import Information
from .people import People, identify, in_crowd, pooled, with_partner
from .salted.view import SaltedView
from .views import OpenView, View

Json = dict[str, Any]

VERSION = 1
FEWEST_PEOPLE, MOST_PEOPLE = 3, 3_000_000
_LARGEST_GROUPS = 5


def audit(
    files: Sequence[Records],
    schema: Schema,
    *,
    register: Records | None = None,
    people: People | None = None,
    crowd: int = 1,
    quick: bool = False,
    seed: int = 0,
    progress: Progress = silent,
) -> Json:
    """The report, which holds only counts. A `quick` one runs no attack. The secret comes from `seed`.

    Give `people` if it is known who is who; otherwise the files and the register are linked in the clear.
    A `crowd` makes the register so many times as large, with invented people.
    """
    files = [records.one_each for records in files]
    if not schema.takes_fields:
        raise EncoderError("The audit needs a schema of Veilmatch's own fields, not one in another tool's form.")
    held, listed, is_alone = sum(map(len, files)), register.one_each if register else None, len(files) == 1
    if held < FEWEST_PEOPLE or crowd < 1:
        raise EncoderError(f"The audit needs at least {FEWEST_PEOPLE} people, and a crowd of at least 1.")
    if max(held, len(listed or ())) * crowd > MOST_PEOPLE:
        raise EncoderError(f"The audit takes at most {MOST_PEOPLE:,} people in the files, and as many in the register.")
    population = schema.population
    if is_alone:
        partnered = with_partner(files[0], schema.parts)
        files, people = [*partnered.files], None if listed else partnered
        # The two files are smaller than the real one, and must fill their population as much as it does.
        scaled = -(-population * max(map(len, files)) // held)
        schema = replace(schema, population=max(scaled, SMALLEST_POPULATION))
    people = people or identify(files, listed, schema.parts, progress)
    people = in_crowd(people, crowd) if crowd > 1 else people

    secret = derive_key(bytes(32), f"audit {seed}")
    view: View
    if isinstance(schema, SaltedSchema):
        view = SaltedView(people, schema, secret, progress)
    else:
        view = OpenView(people, schema, secret, progress)
    attempts = [] if quick else view.attempts()
    attacks = [_scored(attempt, people) for attempt in attempts]
    best = max(range(len(attacks)), key=lambda place: attacks[place]["reidentified"], default=None)
    return {
        "version": VERSION,
        "encoding": schema.encoding,
        "schema": {"Encoding": schema.label, **schema.facts, "Population": f"{population:,}"},
        "exposure": schema.exposure,
        "people": people.count,
        "files": [len(records) for records in files],
        "simulated_partner": is_alone,
        "register": {
            "given": register is not None,
            "crowd": crowd,
            "size": len(people.register),
            "holds": int(np.count_nonzero(people.names >= 0)),
        },
        "confidence": CONFIDENT,
        "reidentified": None if best is None else attacks[best]["reidentified"],
        "named_wrongly": None if best is None else attacks[best]["named_wrongly"],
        "best_method": None if best is None else attacks[best]["method"],
        "attacks": attacks,
        "visible_groups": [_groups(kind, sizes) for kind, sizes in view.groups().items()],
        "fields": _fields(people, schema, view, None if best is None else attempts[best]),
    }


def _scored(attempt: Attempt, people: People) -> Json:
    guesses, tried = attempt.guesses, people.count if attempt.tried is None else len(attempt.tried)
    is_right, is_named = people.of_name[guesses.names] == guesses.persons, guesses.chances >= CONFIDENT
    right, wrong = (int(np.count_nonzero(is_named & each)) for each in (is_right, ~is_right))
    return {
        "method": attempt.method,
        "tried": tried,
        "right": right,
        "wrong": wrong,
        "reidentified": right / tried,
        "named_wrongly": wrong / tried,
        "best_guess_right": int(np.count_nonzero(is_right)) / tried,
        "clues": attempt.clues and dict(zip(("claimed", "right"), attempt.clues, strict=True)),
    }


def _groups(kind: str, sizes: Places) -> Json:
    return {
        "kind": kind,
        "groups": len(sizes),
        "of_three_or_more": int(np.count_nonzero(sizes > 2)),
        "largest": np.sort(sizes)[::-1][:_LARGEST_GROUPS].tolist(),
    }


def _fields(people: People, schema: Schema, view: View, best: Attempt | None) -> list[Json]:
    """What each field's encoding could tell someone with the secret, and what the best attack's names do tell."""
    records, rows, measured = pooled(people.files, schema.parts), people.one_row_each, []
    for field in schema.fields:
        plain = numbered(*(records.parts[part].codes[rows] for part in field.parts))
        encoded = Information.of(plain, numbered(*(view.encodings(part) for part in field.parts)))
        counts = np.bincount(plain)
        measured.append(
            {
                "field": field.label,
                "unique": int(np.count_nonzero(counts == 1)) / len(plain),
                "entropy": encoded.entropy,
                "information_gain": encoded.gain,
                "relative_information_gain": encoded.relative_gain,
            }
        )
        if best:
            listed, guesses = numbered(*(people.register.parts[part].codes for part in field.parts)), best.guesses
            guessed, tried = np.zeros(len(plain), np.intp), slice(None) if best.tried is None else best.tried
            is_right = (guesses.chances >= CONFIDENT) & (people.of_name[guesses.names] == guesses.persons)
            guessed[guesses.persons[is_right]] = listed[guesses.names[is_right]] + 1
            measured[-1]["relative_gain_by_attack"] = Information.of(plain[tried], guessed[tried]).relative_gain
    return measured
