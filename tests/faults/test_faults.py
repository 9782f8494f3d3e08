import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.live import ROOT


@pytest.mark.skipif(sys.platform != "linux", reason="It limits another process's writes, which only Linux can do")
def test_a_run_survives_each_kind_of_fault_or_fails_with_a_reason_and_can_be_retried():
    if not (shutil.which("redis-server") and (shutil.which("initdb") or Path("/usr/lib/postgresql").exists())):
        pytest.skip("Redis or PostgreSQL is not installed")
    done = subprocess.run(
        [sys.executable, "-m", "tests.faults", "--faults=7"], cwd=ROOT, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "| kill a worker | 2 | 2 | 0 |" in done.stdout
    assert "| 0 | 0 | 0 |" not in done.stdout
