"""Links sets that are cut down, and checks the forecast and its advice: python -m benchmarks.thin [SET ...]

Each set is a folder of two files without repeats. Without any, one is generated.
"""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from encoding.encoder.extract import load_extract
from encoding.encoder.fields import Field
from encoding.encoder.mapping import Mapping
from encoding.encoder.profile import count_filled
from encoding.encoder.records import Records
from encoding.encoder.salted.schema import LOOSEST_RARITY_LIMIT, RARITY_LIMIT
from encoding.encoder.salted.spectrum import Spectrum
from encoding.encoder.schema import in_order, parts_of, shared_fields
from linkage.forecast.answer import forecast
from linkage.forecast.trial import Json, Trial
from linkage.rehearsal.inputs import read_truth
from linkage.synthetic import write_set

from . import tables
from .sets import DataSet

THIN = (Field.GIVEN_NAME, Field.SURNAME, Field.BIRTH_YEAR)
MISSING = 0.2


class Files:
    def __init__(self, data: DataSet) -> None:
        extracts = {path.stem: load_extract(path, None, Mapping(repeats=False)) for path in data.files}
        self.name, self.parties = data.folder.name, [each.records for each in extracts.values()]
        self.fields = in_order(shared_fields(each.fields for each in extracts.values()))
        self.truth = read_truth(data.truth, dict(zip(extracts, self.parties, strict=True)))
        self.population = max(map(len, self.parties))

    def linked(self, parties: Sequence[Records], fields: Sequence[Field], limit: float) -> Json:
        return Trial(parties, self.truth, in_order(fields), self.population, limit).quality()

    def foreseen(self, parties: Sequence[Records], fields: Sequence[Field], limit: float) -> Json:
        """From what the profiles would say."""
        files = [
            {
                "custodian": "",
                "records": len(own),
                "names": {atom: Spectrum.of(own, parts_of(THIN)).bands[atom] for atom in ("given", "surname")},
                "completeness": {field: _filled(own, field) / len(own) for field in Field},
            }
            for own in parties
        ]
        return forecast({"fields": fields, "population": self.population, "rarity_limit": limit, "files": files})


def _filled(records: Records, field: Field) -> int:
    return count_filled(records, field) if field.parts[-1] in records.parts else 0


def with_gaps(records: Records, fields: Sequence[Field], random: np.random.Generator) -> Records:
    gaps = {field: random.random(len(records)) < MISSING for field in fields}
    parts = {part: records.parts[part].without(gaps[field]) for field in fields for part in field.parts}
    return replace(records, parts=parts)


def compare(files: Files) -> list[tuple[object, ...]]:
    """Prints its rows of the first table, and returns those of the second."""
    random = np.random.default_rng(0)
    gappy = [with_gaps(own, files.fields, random) for own in files.parties]
    advice = []
    for label, parties, fields, limit in (
        ("Names and birth year", files.parties, THIN, RARITY_LIMIT),
        ("Names and birth year", files.parties, THIN, LOOSEST_RARITY_LIMIT),
        ("A fifth missing", gappy, files.fields, RARITY_LIMIT),
    ):
        real, told = files.linked(parties, fields, limit), files.foreseen(parties, fields, limit)
        figures = [real["precision"], real["recall"], real["f1"], told["usual"]["f1"], told["messy"]["f1"]]
        tables.row(files.name, label, limit, *(f"{each:.4f}" for each in figures))
        for each in told["advice"] if (fields, limit) == (THIN, RARITY_LIMIT) else ():
            if each["is_shared"]:
                gain = files.linked(parties, [*fields, Field(each["field"])], limit)["f1"] - real["f1"]
                advice.append((files.name, each["field"], f"{each['f1_gain']:+.3f}", f"{gain:+.3f}"))
    return advice


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path, nargs="*", metavar="SET")
    with TemporaryDirectory() as folder:
        generated = Path(folder, "generated")
        if not (folders := parser.parse_args().sets):
            write_set(generated, rows=20_000, seed=7, fields=in_order(Field))
            folders = [generated]
        tables.heading(
            "Set", "Cut to", "Rarity limit", "Precision", "Recall", "F1", "Forecast F1", "With twice the errors"
        )
        advice = [line for each in folders for line in compare(Files(DataSet(each)))]
    tables.heading("Set", "Field added to names and birth year", "Advised gain in F1", "Real gain")
    for line in advice:
        tables.row(*line)


if __name__ == "__main__":
    main()
