"""The commands for those who come from clkhash and anonlink-client. Neither needs a project."""

import json
from argparse import Namespace
from pathlib import Path

from .. import dialogue
from ..classic.clkhash.files import write_clks
from ..classic.clkhash.spec import read_spec
from ..files import read_small
from ..mapping import Mapping
from ..reading.clks import read_records
from .arguments import Command, add_out
from .shared import output
from .terminal import answer, progress_bar, say, secret


def register(command: Command) -> None:
    hashing = command("hash", hash_data, "make the same CLKs as `anonlink hash`, from a linkage schema and a secret")
    hashing.add_argument("data", type=Path, help="your data file, with a column for each feature, in order")
    hashing.add_argument("--schema", type=Path, required=True, metavar="FILE", help="the linkage schema")
    hashing.add_argument("--secret-file", type=Path, metavar="FILE", help="or set VEILMATCH_SECRET")
    hashing.add_argument(
        "--header", choices=("check", "skip", "none"), default="check", help="the first row (default: %(default)s)"
    )
    hashing.add_argument("--no-validate", action="store_true", help="hash cells that break their format's limits")
    hashing.add_argument("--mapping", type=Path, metavar="FILE", help="only to name a text encoding or a sheet")
    add_out(hashing, "the CLKs")

    joining = command("add-blocks", add_blocks, "put the block ids from `anonlink block` into a file of CLKs")
    joining.add_argument("clks", type=Path, help="the file of CLKs")
    joining.add_argument("blocks", type=Path, help="the file of blocks")
    add_out(joining, "the CLKs with their block ids")


def hash_data(options: Namespace) -> None:
    spec, key = read_spec(read_small(options.schema)), secret("secret", options.secret_file)
    say(*(f"Warning: {warning}" for warning in spec.warnings))

    def write(mapping: Mapping) -> int:
        with output(options, options.out) as file, progress_bar() as progress:
            settings = {"header": options.header, "validate": not options.no_validate}
            return write_clks(spec, key, options.data, file, mapping=mapping, progress=progress, **settings)

    count = dialogue.with_answers(write, dialogue.read_mapping(options.mapping), answer)
    say(f"Wrote {count:,} CLKs to {options.out}. Classic CLKs can be re-identified, so guard them as you do the data.")


def add_blocks(options: Namespace) -> None:
    with options.clks.open("rb") as clks, options.blocks.open("rb") as blocks:
        records = read_records(clks, blocks)
    with output(options, options.out) as file:
        file.write(json.dumps({"clknblocks": records}).encode())
    say(f"Wrote {options.out}. A record has at most {max(map(len, records), default=1) - 1} block ids.")
