"""No export has a cell that a spreadsheet would run. `projects` may not import the encoder, so it has a rule too."""

import csv
import re
from io import BytesIO, StringIO

import pytest
from django.core.management import call_command

from encoding.encoder.translation import write_csv
from projects import audit, trail
from tests.live import ROOT
from tests.monthly import read_csv

FORMULAS = [
    *(f"{lead}{start}SUM(1)" for lead in ("", " ", "\t", "\r", "\n") for start in "=+-@"),
    *(f"a{end}=SUM(1)" for end in (",", '",', "\r", "\n", "\r\n")),
]


def runnable(data, separator=","):
    cells = [
        cell for row in csv.reader(StringIO(data.decode("utf-8-sig"), newline=""), delimiter=separator) for cell in row
    ]
    assert any("SUM(1)" in cell for cell in cells)
    return [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))]


def test_every_writer_of_tables_is_one_of_those_below():
    """All else, from results to releases, goes through `write_csv`."""
    writers = {
        str(path.relative_to(ROOT))
        for app in ("encoding", "linkage", "projects", "pprl_site")
        for path in (ROOT / app).rglob("*.py")
        if re.search(r"csv\.(writer|DictWriter)|to_csv\(|savetxt\(", path.read_text())
    }
    invented = {name for name in writers if name.startswith("linkage/synthetic/")}
    assert writers - invented == {"encoding/encoder/translation.py", "linkage/rehearsal/play.py", "projects/trail.py"}


@pytest.mark.parametrize("separator", ",;\t")
def test_the_encoders_tables(separator):
    write_csv(file := BytesIO(), [FORMULAS, *([cell] for cell in FORMULAS)], separator)
    assert not runnable(file.getvalue(), separator)


def test_the_audit_trail(world):
    for cell in FORMULAS:
        world.coordinator.user.email = cell
        audit.record("token.created", world.coordinator, name=cell)
    assert not runnable("".join(trail.export(by=world.coordinator)).encode())


def test_a_rehearsals_links(people_files, tmp_path):
    rows = read_csv(people_files[0])
    for number, (row, cell) in enumerate(zip(rows, FORMULAS, strict=False)):
        row["record_id"] = f"{cell}{number}"
    with (path := tmp_path / "=SUM(1).csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([[*rows[0]], *(row.values() for row in rows)])
    call_command("rehearse", path, people_files[1], "--out", tmp_path / "out", stdout=StringIO())
    assert not runnable((tmp_path / "out/links.csv").read_bytes())
