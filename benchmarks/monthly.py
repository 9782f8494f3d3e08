"""Times runs on a site, through its encrypted storage: python -m benchmarks.monthly A.csv B.csv

The site is a throw-away one on SQLite and a folder, with one worker. The second file first lacks its last 1% of rows,
then gains them, then loses a tenth as many.
"""

import argparse
import os
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import django
from django.core.management import call_command

from . import tables


def send(party, data: Path, folder: Path) -> float:
    """The seconds that the site takes to store and check the file."""
    from encoding.actions import uploads
    from encoding.encoder.extract import load_extract
    from encoding.encoder.manifest import read_manifest
    from encoding.encoder.mapping import Mapping

    encoder, manifest = party.encoder(), None
    if uploads.current_upload(party.member):
        (folder / "manifest").write_bytes(uploads.download_manifest(by=party.member)[1].read())
        manifest = read_manifest(folder / "manifest")
    records = load_extract(data, encoder.pack.schema.fields, Mapping().answered("repeats", "no")).records
    with (folder / "upload").open("w+b") as file:
        encoder.encode(records, file, manifest=manifest)
        file.seek(0)
        start = time.perf_counter()
        uploads.send_upload(file, by=party.member)
        return time.perf_counter() - start


def measure(first: Path, second: Path, folder: Path) -> None:
    from encoding.encoder.extract import load_extract
    from encoding.encoder.mapping import Mapping
    from linkage import display
    from linkage.models import Step
    from tests.world import World

    lines = second.read_bytes().splitlines(keepends=True)
    added, sample = len(lines) // 100, folder / "sample.csv"
    sample.write_bytes(b"".join(lines[:1000]))
    fields = load_extract(sample, None, Mapping().answered("repeats", "no")).fields
    world = World([first, second], fields=fields, population=2 * len(lines)).agree()
    send(world.north, first, folder)
    tables.heading("Second file", "Upload", *(stage.name.capitalize() for stage in Step.Stage), "Run", "CPU")
    months = {"whole": len(lines) - added, f"{added:,} added": len(lines)}
    for name, count in (months | {f"{added // 10:,} withdrawn": len(lines) - added // 10}).items():
        (data := folder / "data.csv").write_bytes(b"".join(lines[:count]))
        stored, start = send(world.south, data, folder), time.process_time()
        run = world.run()
        stages = {stage.name: f"{stage.seconds:.1f}" for stage in display.progress(run)}
        times = (stages.get(stage.name.lower(), "") for stage in Step.Stage)
        tables.row(name, f"{stored:.1f}", *times, f"{run.seconds:.1f}", f"{time.process_time() - start:.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs=2, help="CSV files with a record on each line")
    files = parser.parse_args().files
    os.environ.update(DJANGO_SETTINGS_MODULE="tests.settings", DATABASE_URL="")
    django.setup()
    call_command("migrate", verbosity=0)
    with TemporaryDirectory() as folder:
        measure(*files, Path(folder))


if __name__ == "__main__":
    main()
