"""Strike a live site with seeded faults. Each run, or its retry, must give the links of an undisturbed one."""

from argparse import ArgumentParser
from collections import Counter
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import django

from benchmarks import tables
from tests.faults.rig import Rig


def main():
    parser = ArgumentParser(prog="python -m tests.faults", description=__doc__)
    parser.add_argument("--faults", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--disk", type=Path, help="a small, empty file system, which will be filled")
    options = parser.parse_args()
    random, struck, retries = Random(options.seed), Counter(), Counter()
    with TemporaryDirectory() as folder, Rig(Path(folder), options.disk) as rig:
        django.setup()
        from tests.faults.trial import FAULTS, KILL_WORKER, Trial  # it needs the models

        try:
            trial, waiting = Trial(rig, random), []
            for number in range(1, options.faults + 1):
                waiting = waiting or random.sample([*FAULTS, KILL_WORKER], len(FAULTS) + 1)
                place, retried = trial.strike(fault := waiting.pop())
                struck[fault], retries[fault] = struck[fault] + 1, retries[fault] + retried
                print(number, fault, place, "- failed, and was retried" * retried, flush=True)
        except BaseException:
            print(Path(folder, "site.log").read_text()[-5000:])
            raise
    tables.heading("Fault", "Times", "The run went on", "It failed with a reason, and the retry finished")
    for fault in FAULTS:
        tables.row(fault, struck[fault], struck[fault] - retries[fault], retries[fault])


main()
