"""Checks `hash` against clkhash on random linkage schemas: python -m benchmarks.same_as_clkhash PYTHON [--schemas N]

Both must write the same bytes, or both refuse. Some schemas and some files are made wrong on purpose.
"""

import argparse
import csv
import json
import subprocess
import sys
from base64 import b64encode
from collections import Counter
from collections.abc import Callable
from datetime import date
from io import BytesIO
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

from encoding.encoder.classic.clkhash.files import write_clks
from encoding.encoder.classic.clkhash.spec import read_spec
from encoding.encoder.errors import EncoderError

from . import tables

PEER = Path(__file__).parent / "peers/hash_with_clkhash.py"
ROWS = 20
LETTERS = "aabeelnrsAZ 019-'\",;\néßØ李😀"

Json = dict[str, Any]


def perhaps(dice: Random, **keys: object) -> Json:
    return {key: value for key, value in keys.items() if dice.random() < 0.5}


def a_format(dice: Random, is_numeric: bool) -> tuple[Json, Callable[[], str]]:
    """A format, and a source of cells that fit it."""

    def word(letters: str = LETTERS) -> str:
        return "".join(dice.choices(letters, k=dice.randrange(12)))

    def integer() -> str:
        return dice.choice(["{}", " {} ", "{:+}", "{:05}", "{:_}"]).format(dice.randint(-3000, 3000))

    def decimal() -> str:
        return dice.choice(["{:.0f}", "{:.1f}", "{:.3f}", "{:e}"]).format(dice.uniform(-50, 50))

    form, values = dice.choice(["%Y-%m-%d", "%d/%m/%Y", "%d %b %y"]), [word() for _ in range(3)]
    encoding = perhaps(dice, encoding=dice.choice(["utf-8", "utf-16", "utf-32"]))
    numbers = [
        ({"type": "integer", **perhaps(dice, minimum=-3000, maximum=3000)}, integer),
        ({"type": "string", **encoding}, decimal),
        ({"type": "date", "format": form}, lambda: date.fromordinal(dice.randint(690_000, 740_000)).strftime(form)),
    ]
    texts = [
        ({"type": "string", **encoding, **perhaps(dice, maxLength=11, minLength=0)}, word),
        ({"type": "string", "encoding": "ascii", "case": "lower"}, lambda: word("abc -")),
        ({"type": "string", "pattern": r"\d*", **encoding}, lambda: word("0123456789")),
        ({"type": "enum", "values": values}, lambda: dice.choice(values)),
    ]
    return dice.choice(numbers if is_numeric else numbers + 2 * texts)


def a_hash(dice: Random, allows_blake: bool) -> Json:
    if allows_blake and dice.random() < 0.6:
        return {"type": "blakeHash"}
    return {"type": "doubleHash", **perhaps(dice, prevent_singularity=dice.random() < 0.7)}


def a_feature(dice: Random, version: int, name: str, allows_blake: bool) -> tuple[Json, Callable[[], str]]:
    is_numeric = version == 3 and dice.random() < 0.25
    form, cell = a_format(dice, is_numeric)
    n, positional, marks = dice.randint(1, 4), perhaps(dice, positional=dice.random() < 0.7), dice.randint(1, 150)
    hashing: Json
    if version == 1:
        hashing = {"ngram": n, **positional, **perhaps(dice, weight=dice.choice([0, 0.5, 1, 1.5, 2.25]))}
    elif version == 2:
        hashing = {"ngram": n, **positional, "strategy": {dice.choice(["k", "numBits"]): marks}}
    else:
        comparison = dice.choice([{"type": "exact"}, *3 * [{"type": "ngram", "n": n, **positional}]])
        if is_numeric:
            comparison = {"type": "numeric", "thresholdDistance": dice.choice([0.75, 1, 2.5, 8, 365]), "resolution": n}
            comparison |= perhaps(dice, fractional_precision=dice.randrange(4))
        hashing = {"comparison": comparison, "strategy": {dice.choice(["bitsPerToken", "bitsPerFeature"]): marks}}
    if version > 1 and (not allows_blake or dice.random() < 0.7):
        hashing["hash"] = a_hash(dice, allows_blake)
    gaps = []
    if dice.random() < 0.4:
        gaps = [dice.choice(["", "0"] if is_numeric else ["", "N/A"])]
        hashing["missingValue"] = {"sentinel": gaps[0], **perhaps(dice, replaceWith=dice.choice(["", "7"]))}
    feature = {"identifier": name, "format": form, "hashing": hashing}
    return feature, lambda: gaps[0] if gaps and dice.random() < 0.2 else cell()


def write_case(seed: int, folder: Path) -> int:
    """Returns the schema's version."""
    dice = Random(seed)
    version, allows_blake = seed % 3 + 1, dice.random() < 0.6
    kdf = perhaps(dice, hash=dice.choice(["SHA256", "SHA512"]), keySize=dice.randint(1, 64))
    kdf |= perhaps(dice, salt=b64encode(dice.randbytes(20)).decode(), info=b64encode(dice.randbytes(5)).decode())
    bits = 1 << dice.randint(2, 12) if allows_blake else dice.randint(3, 1500)
    config = {"l": bits, "kdf": {"type": "HKDF", **kdf}, **perhaps(dice, xor_folds=dice.randrange(3), xorFolds=1)}
    if version == 1:
        config |= {"k": dice.randint(2, 70), "hash": a_hash(dice, allows_blake)}
    made = [a_feature(dice, version, f"column {at}", allows_blake) for at in range(dice.randint(1, 6))]
    made.insert(dice.randint(0, len(made)), ({"identifier": "id", "ignored": True}, lambda: str(dice.random())))
    features, rows = [feature for feature, _ in made], [[cell() for _, cell in made] for _ in range(ROWS)]
    if dice.random() < 0.15:
        dice.choice(rows)[dice.randrange(len(made))] = dice.choice(["É twelve letters", "", "9999"])
    if dice.random() < 0.1:
        spoilt = dice.choice([config, config["kdf"], *(each["hashing"] for each in features if "hashing" in each)])
        spoilt[dice.choice([*spoilt, "other"])] = dice.choice([-1, 100, None, [], {}])
    folder.mkdir()
    (folder / "schema.json").write_text(json.dumps({"version": version, "clkConfig": config, "features": features}))
    (folder / "secret.txt").write_text(f"sécret {seed}", "utf-8")
    with (folder / "data.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([[feature["identifier"] for feature in features], *rows])
    return version


def hash_folder(folder: Path) -> bytes:
    spec, sink = read_spec((folder / "schema.json").read_bytes()), BytesIO()
    write_clks(spec, (folder / "secret.txt").read_text("utf-8"), folder / "data.csv", sink)
    return sink.getvalue()


def verdict(folder: Path) -> str:
    theirs = (folder / "theirs.json").read_bytes() if (folder / "theirs.json").exists() else None
    try:
        ours = hash_folder(folder)
    except EncoderError:
        ours = None
    if ours != theirs:
        print(f"Seed {folder.name} differs.", file=sys.stderr)
        return "Differ"
    return "Same bytes" if ours else "Both refuse"


def compare(clkhash: Path | str, schemas: int, scratch: Path) -> Counter[tuple[int, str]]:
    """How many schemas of each version got each verdict."""
    folders = [scratch / str(seed) for seed in range(schemas)]
    versions = [write_case(seed, folder) for seed, folder in enumerate(folders)]
    subprocess.run([clkhash, PEER, *folders], check=True, stdout=subprocess.DEVNULL)
    return Counter(zip(versions, map(verdict, folders), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clkhash", metavar="PYTHON", help="a Python that has clkhash")
    parser.add_argument("--schemas", type=int, default=900)
    options = parser.parse_args()
    with TemporaryDirectory() as name:
        found = compare(options.clkhash, options.schemas, Path(name))
    verdicts = ("Same bytes", "Both refuse", "Differ")
    tables.heading("Schema version", *verdicts)
    for version in (1, 2, 3):
        tables.row(version, *(found[version, each] for each in verdicts))
    sys.exit(any(each == "Differ" for _, each in found))


if __name__ == "__main__":
    main()
