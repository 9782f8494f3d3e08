"""Times the offline page and the command on one data file: python -m benchmarks.encoder DATA [--clkhash PYTHON]

Needs Linux, Chromium and `make encoder`. Memory is the peak of all processes' proportional set sizes together.
"""

import argparse
import filecmp
import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event, Thread

from playwright.sync_api import sync_playwright

from encoding.encoder import rehearsal
from encoding.encoder.fields import Field
from encoding.encoder.keyfile import KeyFile
from encoding.encoder.preview import preview
from encoding.encoder.salted.schema import design_schema
from tests.encoding.encoder.ceremony import PASSPHRASE
from tests.encoding.encoder.page_driver import EncoderPage

PAGE = Path(__file__).parents[1] / "dist/veilmatch-encoder.html"
CLKHASH = Path(__file__).parent / "peers/encode_with_clkhash.py"
WATCH_FOR_FREEZES = """() => {
    let last = performance.now();
    self.longestPause = 0;
    setInterval(() => {
        self.longestPause = Math.max(self.longestPause, performance.now() - last);
        last = performance.now();
    }, 20);
}"""


def descendants(pid: int) -> Iterator[int]:
    for children in Path(f"/proc/{pid}/task").glob("*/children"):
        for child in map(int, children.read_text().split()):
            yield child
            yield from descendants(child)


def cpu_seconds() -> float:
    """User and system time of all the processes started from here, ended or not."""
    stats = [Path(f"/proc/{pid}/stat").read_text() for pid in descendants(os.getpid())]
    ticks = sum(int(value) for stat in stats for value in stat.rpartition(")")[2].split()[11:15])
    return ticks / os.sysconf("SC_CLK_TCK") + os.times().children_user + os.times().children_system


@contextmanager
def peak_memory(figures: dict[str, float], program: str) -> Iterator[None]:
    stop = Event()

    def sample() -> None:
        while not stop.wait(0.5):
            with suppress(OSError, IndexError):  # a process ended meanwhile
                ours = [pid for pid in descendants(os.getpid()) if program in Path(f"/proc/{pid}/comm").read_text()]
                texts = [Path(f"/proc/{pid}/smaps_rollup").read_text() for pid in ours]
                kilobytes = sum(int(text.split("Pss:")[1].split()[0]) for text in texts)
                figures["peak_mb"] = max(figures.get("peak_mb", 0), kilobytes * 1024 / 1e6)

    (thread := Thread(target=sample)).start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


@contextmanager
def timed(figures: dict[str, float], name: str) -> Iterator[None]:
    start, start_cpu = time.perf_counter(), cpu_seconds()
    yield
    figures[f"{name}_seconds"] = time.perf_counter() - start
    figures[f"{name}_cpu_seconds"] = cpu_seconds() - start_cpu


def run_command(data: Path, folder: Path) -> dict[str, float]:
    figures: dict[str, float] = {}
    files = ["--pack", folder / "pack", "--key", folder / "key", "--out", folder / "by-command"]
    with peak_memory(figures, "python"), timed(figures, "all"):
        environment = os.environ | {"VEILMATCH_PASSPHRASE": PASSPHRASE}
        subprocess.check_output([sys.executable, "-m", "encoding.encoder", "encode", data, *files], env=environment)
    return figures


def run_page(data: Path, folder: Path) -> dict[str, float]:
    figures: dict[str, float] = {}
    with sync_playwright() as playwright, peak_memory(figures, "chrom"):
        # A real profile: a private window would keep the upload file in memory.
        context = playwright.chromium.launch_persistent_context(
            folder / "profile", executable_path=shutil.which("chromium")
        )
        with timed(figures, "ready"):
            page = EncoderPage(context, PAGE, folder)
        page.page.set_default_timeout(0)
        page.page.evaluate(WATCH_FOR_FREEZES)
        page.open_pack((folder / "pack").read_bytes())
        page.unlock(folder / "key")
        with timed(figures, "all"):
            with timed(figures, "read_and_profile"):
                page.read_columns(data)
                page.press("These are right")
            page.press("Continue")
            with timed(figures, "encode_and_save"):
                upload = page.save("Encode and save")
        figures["longest_pause_ms"] = page.page.evaluate("longestPause")
        context.close()
    figures["same_bytes"] = filecmp.cmp(upload, folder / "by-command", shallow=False)
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a CSV file with one record a line")
    parser.add_argument("--clkhash", metavar="PYTHON", help="a Python that has clkhash, to time it on one core")
    parser.add_argument("--command-only", action="store_true")
    options = parser.parse_args()
    with options.data.open("rb") as file:
        records = sum(1 for _ in file) - 1
    columns = preview(options.data).mapping.columns
    schema = design_schema([field for field in Field if any(each.feeds([field]) for each in columns.values())], records)
    custodian = rehearsal.agree(["a", "b"], schema)[0]
    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "pack").write_bytes(custodian.received.to_bytes())
        (folder / "key").write_bytes(KeyFile.lock(custodian.keys, PASSPHRASE).to_bytes())
        for label, run in [("command", run_command), *([] if options.command_only else [("page", run_page)])]:
            figures = run(options.data, folder)
            figures["records_per_second"] = records / figures["all_seconds"]
            print(label, json.dumps({name: round(value, 1) for name, value in figures.items()}), flush=True)
    if options.clkhash:
        seconds, _ = json.loads(subprocess.check_output([options.clkhash, CLKHASH, options.data]))
        print("clkhash", json.dumps({"records_per_second": round(records / seconds)}))


if __name__ == "__main__":
    main()
