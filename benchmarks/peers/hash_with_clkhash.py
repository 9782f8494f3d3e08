"""Does what `anonlink hash` does, on one core: PYTHON hash_with_clkhash.py FOLDER...

Each folder has schema.json, data.csv and secret.txt. It gets theirs.json, unless clkhash refuses. Prints the seconds.
"""

import json
import sys
import time
from pathlib import Path

from clkhash.clk import generate_clk_from_csv
from clkhash.schema import from_json_file
from clkhash.serialization import serialize_bitarray


def hash_folder(folder: Path) -> None:
    with (folder / "schema.json").open(encoding="utf-8") as file:
        schema = from_json_file(file)
    secret = (folder / "secret.txt").read_text("utf-8")
    with (folder / "data.csv").open(encoding="utf-8") as file:
        clks = generate_clk_from_csv(file, secret, schema, progress_bar=False, max_workers=1)
    (folder / "theirs.json").write_text(json.dumps({"clks": [*map(serialize_bitarray, clks)]}))


def main(folders: list[str]) -> None:
    start, start_cpu = time.perf_counter(), time.process_time()
    for folder in map(Path, folders):
        try:
            hash_folder(folder)
        except Exception as error:
            (folder / "refusal.txt").write_text(type(error).__name__)
    print(json.dumps([time.perf_counter() - start, time.process_time() - start_cpu]))


if __name__ == "__main__":
    main(sys.argv[1:])
