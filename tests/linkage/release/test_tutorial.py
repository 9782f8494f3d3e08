"""The tutorial, run from its own page."""

import re
import shlex
from glob import glob
from pathlib import Path

import pytest
from django.core.management import call_command

PAGE = Path(__file__).parents[3] / "docs/tutorial.md"


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE.read_text(), re.DOTALL)


def test_the_tutorial_ends_in_a_plot_and_its_correction_removes_most_of_the_bias(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    made = {}
    for block in blocks("python"):
        exec(block, made)
    naive, corrected, private = (fit.params["frailty"] for fit in made["fits"].values())
    assert naive < 390
    assert abs(corrected - 400) < (400 - naive) / 3
    assert private == pytest.approx(corrected, abs=7 * made["fits"]["Private"].bse["frailty"])
    assert Path("var/tutorial/estimates.png").read_bytes().startswith(b"\x89PNG")

    monkeypatch.setenv("VEILMATCH_PASSPHRASE", made["passphrase"])
    capsys.readouterr()
    for line in blocks("sh")[0].splitlines():
        call_command(*(name for word in shlex.split(line)[2:] for name in glob(word) or [word]))  # noqa: PTH207
    printed = capsys.readouterr().out
    assert "has spent epsilon 4 of 8" in printed
    assert f"{corrected:.1f}"[:-1] in printed
