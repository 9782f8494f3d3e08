"""The real Anonlink tools, in the environment that `make peers` builds for them."""

import json
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent
ENVIRONMENT = HERE.parents[1] / "build/peers"


def program(name):
    if not (ENVIRONMENT / "installed").exists():
        pytest.skip("The Anonlink tools are not installed: run `make peers`")
    return ENVIRONMENT / "bin" / name


def ask(script, question):
    """Runs a script of this folder that reads JSON and prints JSON."""
    return json.loads(subprocess.check_output([program("python"), HERE / script], input=json.dumps(question).encode()))
