import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from linkage.regression import OLS, Ledger, Links
from tests.linkage.regression.simulated import linked

TABLE = linked(3000).round(6)
CLEAN = TABLE.to_csv(index=False)


@pytest.fixture
def regress(tmp_path):
    def run(text, *options):
        (tmp_path / "table.csv").write_text(text, newline="")
        call_command(
            "regress", tmp_path / "table.csv", "--y=y", "--x=x", "--json", *options, stdout=(out := StringIO())
        )
        return json.loads(out.getvalue())

    return run


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t").replace("\n", "\r\n").upper(),
        "\ufeffFalls after discharge\n\n" + CLEAN + "\n,\n",
        CLEAN + "NA,0.5\n1.5,\n",
    ],
    ids=["clean", "decimal commas", "tabs and capitals", "title and empty rows", "gaps"],
)
def test_a_file_gives_the_librarys_coefficients_however_it_was_saved(regress, text):
    printed = regress(text, "--link-rate=0.75")
    for name, links in (("naive", None), ("corrected", Links(0.75))):
        assert printed[name] == pytest.approx({"x": OLS(TABLE.y, TABLE.x, links).fit().params["x"]})


def test_a_releases_probabilities_and_blocks_are_used(regress):
    table = TABLE.assign(link_probability=[0.6, 0.9] * 1500, ward=["a", "b", "c"] * 1000)
    right = OLS(table.y, table.x, Links(table.link_probability, table.ward)).fit().params["x"]
    assert regress(table.to_csv(index=False), "--block=ward")["corrected"] == pytest.approx({"x": right})


def test_a_private_fit_prints_nothing_else_and_passes_over_bad_cells(regress, tmp_path):
    ledger = Ledger.create(tmp_path / "ledger", "falls", epsilon=6, delta=1e-6)
    options = ["--link-rate=0.75", "--epsilon=5", f"--ledger={ledger.path}", "--bounds", "y=-5:5", "x=-1:1"]
    with pytest.raises(CommandError, match="several rows"):
        regress(TABLE.assign(person_id="a").to_csv(index=False), *options)
    printed = regress(CLEAN + "secret,0.5\n", *options)
    assert printed["private"] == pytest.approx({"x": 2}, abs=0.6)
    assert not {"naive", "corrected"} & {*printed, *printed["intercepts"], *printed["standard_errors"]}
    with pytest.raises(CommandError, match="overspend"):
        regress(CLEAN, *options)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (CLEAN + '"1,234",0.5\n', ["--link-rate=0.75"], "Line 3,002 of the column y is not a number"),
        (CLEAN.replace("y,x", "y,age"), ["--link-rate=0.75"], "no column x"),
        (CLEAN, [], "Give --link-rate"),
        (CLEAN, ["--link-rate=75"], "from 0 to 1"),
        (CLEAN, ["--link-rate=0.75", "--block=ward"], "no column ward"),
        (CLEAN, ["--link-rate=0.75", "--epsilon=1"], "needs all of"),
        ("y,x\n", ["--link-rate=0.75"], "no rows"),
    ],
    ids=range(7),
)
def test_bad_input_is_refused_with_its_cause(regress, text, options, message):
    with pytest.raises(CommandError, match=message):
        regress(text, *options)
