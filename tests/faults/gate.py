"""Loaded by the workers of a fault trial. It holds one of them in a stage until the fault has struck."""

import os
import time
from functools import partial
from pathlib import Path

from linkage.stages import STAGES

GATE = Path(os.environ["FAULT_GATE"])


def _hold(place):
    try:
        (GATE / place).rename(held := GATE / f"held-{os.getpid()}")
    except FileNotFoundError:
        return
    while held.exists():
        time.sleep(0.005)


def _gated(work, step, draft):
    _hold(f"before-{step.stage}")
    publish = work(step, draft)
    _hold(f"after-{step.stage}")
    return publish


STAGES.update({stage: partial(_gated, work) for stage, work in STAGES.items()})
