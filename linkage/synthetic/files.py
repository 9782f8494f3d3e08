"""A whole set on disk: one CSV file for each party, and the truth."""

import csv
from collections.abc import Iterable, Sequence
from os.path import lexists
from pathlib import Path
from tempfile import TemporaryDirectory

from encoding.encoder.fields import Field

from .changes import pass_time
from .coverage import Coverage
from .crowding import Commonness, crowd
from .dice import Dice
from .population import Population
from .recipe import PARTY_NAMES, USUAL_FIELDS, Recipe, SynthesisError, file_sizes
from .recording import Recording

HEADERS = {field: field.value for field in Field} | {
    Field.BIRTH_DATE: "date_of_birth",
    Field.TOWN: "city",
    Field.IDENTIFIER: "health_number",
    Field.TEXT: "occupation",
}
_TRUTH = "truth.csv"


def write_set(
    out: Path,
    *,
    rows: int | Sequence[int],
    parties: int | None = None,
    overlap: float = 0.5,
    noise: float = 1.0,
    seed: int = 1,
    fields: Sequence[Field] = USUAL_FIELDS,
    commonness: Commonness | None = None,
) -> list[Path]:
    """Write a.csv, b.csv, ... and truth.csv into the folder `out`, and return the parties' files.

    `overlap` is the share of a file's people who are also in a larger file, or an earlier one of the same size.
    `noise` scales every slip, gap and change in people's lives: at 0, a person's records are identical.
    """
    recipe = Recipe(file_sizes(rows, parties), overlap, noise, seed, fields)
    files = [out / f"{party}.csv" for party in PARTY_NAMES[: len(recipe.sizes)]]
    targets = [*files, out / _TRUTH]
    if existing := [path.name for path in targets if lexists(path)]:
        raise SynthesisError(
            f"{out} already holds {', '.join(existing)}. Choose another folder, or remove the old set."
        )
    out.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=out, prefix=".unfinished-") as draft:
        _write_files(recipe, Path(draft), commonness or {})
        for target in targets:
            target.hardlink_to(Path(draft, target.name))  # unlike a rename, never replaces a file
    return files


def _write_files(recipe: Recipe, folder: Path, commonness: Commonness) -> None:
    seed = recipe.seed
    coverage = Coverage(recipe.sizes, recipe.overlap)
    population = Population(coverage.people, Dice(f"{seed} people"))
    crowd(population.people, commonness)
    members = coverage.draw(population.households, Dice(f"{seed} coverage"))
    _append(folder / _TRUTH, [("party", "record_id", "entity_id")])
    for party, people in zip(PARTY_NAMES, members, strict=False):
        if party != PARTY_NAMES[0]:
            pass_time(population, recipe.noise / (len(members) - 1), Dice(f"{seed} {party} changes"))
        ids = [f"{party}{number:010x}" for number in Dice(f"{seed} {party} ids").distinct(len(people), 0, 16**10)]
        recording = Recording(people, recipe.noise, f"{seed} {party}")
        path = folder / f"{party}.csv"
        _append(path, [("record_id", *(HEADERS[field] for field in recipe.fields))])
        _append(path, zip(ids, *map(recording.column, recipe.fields), strict=True))
        _append(folder / _TRUTH, ((party, id_, f"p{person.serial}") for id_, person in zip(ids, people, strict=True)))


def _append(path: Path, rows: Iterable[Sequence[str]]) -> None:
    with path.open("a", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)
