"""The comparison of methods, and its picture in the schema editor."""

import json
from io import StringIO
from itertools import combinations

import pytest
from django.conf import settings
from django.core.management import CommandError, call_command
from playwright.sync_api import expect

from encoding.encoder.fields import Field
from encoding.encoder.schema import ENCODINGS, schema_class
from linkage.methods import picture
from linkage.methods.catalogue import METHODS
from linkage.methods.measuring import VERSION
from linkage.rehearsal import rehearse
from linkage.synthetic import write_set
from tests.live import ROOT
from tests.pprl_site.browsing import Visitor
from tests.world import signed_in

OWN = json.loads(picture.OWN_FIGURES.read_bytes())


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    fields = [Field.GIVEN_NAME, Field.SURNAME, Field.BIRTH_DATE, Field.POSTCODE]
    return write_set(tmp_path_factory.mktemp("people"), rows=300, fields=fields)


def compared(files, out, *more, truth="truth.csv"):
    said = StringIO()
    call_command("compare_methods", *files, f"--truth={files[0].with_name(truth)}", f"--out={out}", *more, stdout=said)
    return said.getvalue(), json.loads((out / "methods.json").read_text()), (out / "methods.html").read_text()


def test_it_rehearses_and_audits_each_method_and_says_which_could_not_run(files, tmp_path):
    methods = "match_keys,slk581", "phonetic:code=bengali", "ppirl"
    said, figures, page = compared(files, tmp_path, "--about=<our> people", "--methods", *methods)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["methods.html", "methods.json"]
    keys, phonetic, _ = figures["methods"]
    report = rehearse(files, tmp_path, truth=files[0].with_name("truth.csv"), encoding="match_keys")
    assert keys["f1"] == report["measured"]["f1"]
    assert keys["bytes_a_record"] > phonetic["bytes_a_record"] - 8 > 24
    assert [*keys["attacks"]] == ["Frequency alignment"]
    assert keys.keys() == OWN["methods"][0].keys()
    assert "| Phonetic keys (code=bengali) |" in said
    for text in (said, page):
        assert "Not measured: SLK-581 alone. These fields make no key." in text
    assert "&lt;our&gt; people" in page
    assert "does not show that a method is safe" in page
    assert page.count("†") == page.count("mark unproven") + 1 == 4


@pytest.mark.parametrize(
    ("more", "truth", "error"),
    [
        (["--methods", "bloom"], "truth.csv", 'no method "bloom"'),
        (["--methods", "classic:bits=7"], "truth.csv", "Filter length must be"),
        (["--methods", "clkhash"], "truth.csv", "No method could run"),
        ([], "a.csv", "A truth file needs the columns"),
    ],
)
def test_a_bad_request_is_refused_and_leaves_nothing(files, tmp_path, more, truth, error):
    with pytest.raises(CommandError, match=error):
        compared(files, tmp_path, *more, truth=truth)
    assert not [*tmp_path.iterdir()]


def test_the_editors_figures_have_every_method_and_the_docs_have_the_same():
    assert OWN["version"] == VERSION
    listed = {each["label"]: (each["encoding"], each["options"]) for each in OWN["methods"] + OWN["left_out"]}
    assert listed == {each.label: (each.encoding, each.options) for each in METHODS.values()}
    audited = {each["encoding"] for each in OWN["methods"] if each["attacks"]}
    assert audited == {name for name in ENCODINGS if schema_class(name).takes_fields}
    assert picture.table(OWN) in (ROOT / "docs/families.md").read_text("utf-8")


def test_methods_with_the_same_figures_keep_their_numbers_apart():
    marks = picture.Scatter([{"f1": 1, "reidentified": 1}] * 14).marks
    assert all(max(abs(a[2] - b[2]), abs(a[3] - b[3])) >= 14 for a, b in combinations(marks, 2))


@pytest.mark.usefixtures("database_beside_playwright")
def test_a_coordinator_sees_where_the_chosen_encoding_stands(browser, live_server, world):
    visitor = Visitor(browser, {"encoding:change_schema"})
    cookie = signed_in(world.coordinator).cookies[settings.SESSION_COOKIE_NAME]
    visitor.page.context.add_cookies([{"name": cookie.key, "value": cookie.value, "url": live_server.url}])
    visitor.page.goto(live_server.url + world.url("encoding:change_schema"))
    visitor.page.get_by_text("Other encodings").click()
    visitor.page.get_by_role("radio", name="Match keys").check()
    expect(visitor.page.locator(".methods tr.chosen:visible")).to_contain_text(["Match keys", "SLK-581 alone"])
    expect(visitor.page.locator(".methods:visible")).to_contain_text("invented people")
    visitor.look("methods")
    visitor.press("Save the schema")
    visitor.see("Keys sent")
