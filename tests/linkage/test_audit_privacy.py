"""The audit's commands and its printed page."""

import json
import re
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from tests.linkage.trials import invented, write_rows
from tests.pprl_site.browsing import PHONE, RUN_AXE, WCAG_22_AA, axe_source

pytestmark = pytest.mark.usefixtures("database_beside_playwright")


def run(folder, *arguments):
    said = StringIO()
    call_command("audit_privacy", *map(str, arguments), "--out", str(folder / "out"), stdout=said)
    return json.loads((folder / "out" / "privacy.json").read_text()), said.getvalue()


@pytest.fixture
def files(tmp_path):
    return [write_rows(tmp_path / f"{name}.csv", rows) for name, rows in zip("ab", invented(400), strict=True)]


def test_the_outputs_count_the_people_named_and_name_none(files, tmp_path):
    report, said = run(tmp_path, *files, "--encoding", "classic")
    assert report["reidentified"] > 0.5
    assert report["people"] == report["register"]["size"] == pytest.approx(600, abs=10)
    page = (tmp_path / "out" / "privacy.html").read_text()
    assert f"could name {report['reidentified']:.2%} of people" in page
    shown = set(re.findall(r"[\w-]+", f"{page} {report} {said}"))
    assert not shown & {row[key] for row in invented(400)[0] for key in ("record_id", "surname", "date_of_birth")}


def test_only_people_in_the_register_can_be_named_rightly(files, tmp_path):
    report, _ = run(tmp_path, *files, "--encoding", "classic", "--register", files[0])
    assert report["register"]["holds"] == pytest.approx(400, abs=5)
    assert report["attacks"][-1]["best_guess_right"] <= 400 / report["people"]


def test_a_register_of_strangers_is_refused(files, tmp_path):
    strangers = write_rows(tmp_path / "register.csv", invented(20, seed=9)[0])
    with pytest.raises(CommandError, match="None of the files' people was found in the register"):
        run(tmp_path, *files, "--register", strangers)


def test_a_lone_file_with_repeats_gets_a_partner_and_a_page_that_anyone_can_read(tmp_path, browser):
    rows = [row | {"record_id": f"r{n}"} for n, row in enumerate(invented(400)[0] * 2)]
    report, said = run(tmp_path, write_rows(tmp_path / "a.csv", rows))
    assert "were grouped" in said
    assert report["simulated_partner"]
    assert [report["people"], *report["files"]] == pytest.approx([400, 267, 267], abs=5)
    page = browser.new_page(viewport=PHONE)
    page.add_init_script(f"window.loadAxe = () => {{ {axe_source()} }}")
    page.goto((tmp_path / "out" / "privacy.html").as_uri())
    assert page.evaluate(RUN_AXE, WCAG_22_AA) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    page.close()
