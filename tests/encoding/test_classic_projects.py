"""Projects with a classic encoding, from the editor to each custodian's person ids."""

import csv
import json
from io import BytesIO, StringIO
from pathlib import Path

import pytest
from django.conf import settings

from encoding.actions import agreement, forecasts, schemas, uploads
from encoding.encoder.classic.clkhash.files import write_clks
from encoding.encoder.classic.clkhash.spec import read_spec
from encoding.encoder.errors import EncoderError
from encoding.encoder.extract import read_ids
from encoding.encoder.manifest import read_manifest, write_manifest
from encoding.encoder.mapping import Mapping
from encoding.encoder.progress import silent
from encoding.encoder.translation import RenumberedError, fingerprint, translate
from linkage import tasks
from linkage.actions import runs
from linkage.synthetic import USUAL_FIELDS
from projects.errors import RefusedError
from tests.encoding.encoder.classic.linkage_schemas import PEOPLE
from tests.pprl_site.browsing import Visitor
from tests.world import FIELDS, signed_in, with_token


def schema_of(world):
    return world.project.epochs.latest().schema


def save(world, **typed):
    return signed_in(world.coordinator).post(world.url("encoding:change_schema"), {"population": 1000} | typed)


def use_linkage_schema(world, **options):
    options = {"linkage_schema": PEOPLE, **options}
    schemas.change_schema((), 1000, encoding="clkhash", options=options, by=world.coordinator)


def encode(party, file, **options):
    encoder, sink = party.encoder(), BytesIO()
    records = encoder.pack.schema.load(file, Mapping(), silent).records
    receipt = encoder.encode(records, sink, fingerprint=fingerprint(file, records.ids), **options)
    party.upload(sink.getvalue())
    return receipt


def person_ids(run, party, file, folder):
    (results := folder / "results").write_bytes((run.results_folder / str(party.member.custodian_id)).read_bytes())
    translate(party.keys, results, file, sink := BytesIO())
    return [row["person_id"] for row in csv.DictReader(StringIO(sink.getvalue().decode("utf-8-sig")))]


def link(world, files, folder):
    """The run, and the pairs of row numbers that got one person id."""
    for party, file in zip(world.agree().parties, files, strict=True):
        encode(party, file)
    run = runs.start_run(by=world.coordinator)
    tasks.work()
    run.refresh_from_db()
    assert run.state == "finished", run.failure
    return run, shared_rows(*(person_ids(run, *own, folder) for own in zip(world.parties, files, strict=True)))


def shared_rows(north, south):
    return {(row, south.index(person)) for row, person in enumerate(north) if person in south}


@pytest.fixture
def true_pairs(people_files):
    with (people_files[0].parent / "truth.csv").open(encoding="utf-8-sig") as file:
        truth = {(row["party"], row["record_id"]): row["entity_id"] for row in csv.DictReader(file)}
    return shared_rows(*([truth[path.stem, each] for each in read_ids(path)] for path in people_files[:2]))


@pytest.fixture
def clk_files(people_files, tmp_path):
    for path in people_files[:2]:
        with (tmp_path / f"{path.stem}.json").open("wb") as file:
            write_clks(read_spec(PEOPLE), "their own secret", path, file)
    return [tmp_path / f"{path.stem}.json" for path in people_files[:2]]


def test_a_classic_project_needs_every_sign_off_and_consent_and_then_links(world, people_files, true_pairs, tmp_path):
    save(world, held=USUAL_FIELDS, encoding="classic", **{"classic-xor_folds": "1", "classic-bits": "2048"})
    terms = signed_in(world.north.member).get(world.url("projects:setup")).text
    assert all(words in terms for words in ("Classic CLK", "XOR folds", "2,048", "re-identify most people"))
    with pytest.raises(RefusedError, match="must first sign off"):
        world.north.send_reply()
    world.sign_off().north.send_reply()
    encoder = world.south.encoder()
    with pytest.raises(EncoderError, match=r"re-identify most people.*needs your consent"):
        encoder.confirm(encoder.safety_code)

    run, pairs = link(world, people_files[:2], tmp_path)
    assert len(pairs ^ true_pairs) <= 2 < len(true_pairs)
    assert signed_in(world.coordinator).get(run.get_absolute_url()).status_code == 200


def test_a_linkage_schema_hashes_data_files_with_the_projects_secret(
    world, people_files, clk_files, true_pairs, tmp_path
):
    use_linkage_schema(world)
    assert len(link(world, people_files[:2], tmp_path)[1] ^ true_pairs) <= 2
    with pytest.raises(EncoderError, match="Give the data file, not its CLKs"):
        encode(world.north, clk_files[0])


def test_files_of_clks_get_person_ids_by_row_and_only_for_the_file_that_was_sent(
    waiting, clk_files, true_pairs, tmp_path
):
    use_linkage_schema(waiting, source="clks")
    run, pairs = link(waiting, clk_files, tmp_path)  # though nobody sent a profile
    assert len(pairs ^ true_pairs) <= 2

    clks = json.loads(clk_files[0].read_text())["clks"]
    clk_files[0].write_text(json.dumps({"clks": [clks[1], clks[0], *clks[2:]]}))
    with pytest.raises(RenumberedError):
        person_ids(run, waiting.north, clk_files[0], tmp_path)
    with (tmp_path / "manifest").open("wb") as file:
        write_manifest(uploads.holding(uploads.current_upload(waiting.north.member)), file)
    update = encode(waiting.north, clk_files[0], manifest=read_manifest(tmp_path / "manifest"), accept_losses=True)
    assert update.changes.corrected == 2


def test_records_are_compared_only_within_their_blocks(world, clk_files, true_pairs, tmp_path):
    use_linkage_schema(world, source="clks", block_keys=2)
    north, south = (json.loads(path.read_text())["clks"] for path in clk_files)
    blocked = [[clk, "AB1 2CD", 7] if row % 2 else [clk, "apart"] for row, clk in enumerate(north)]
    clk_files[0].write_text(json.dumps({"clknblocks": blocked}))
    clk_files[1].write_text(json.dumps({"clknblocks": [[clk, "7"] for clk in south]}, indent=2), "utf-16")
    pairs = link(world, clk_files, tmp_path)[1]
    assert len(pairs ^ {pair for pair in true_pairs if pair[0] % 2}) <= 2 < len(pairs)
    assert not any(b"AB1 2CD" in path.read_bytes() for path in world.stored())


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ('{"clks": ["AAAA"]}', "Record 0 is not a CLK of 1,024 bits"),
        ('{"clks": ["Orla Venning"]}', "Record 0 of this file is not a CLK in base64"),
        ('{"clknblocks": [[]]}', "Record 0 of this file is not a CLK"),
        ('{"clks": ["AAAA", ', "cut off or damaged"),
        ('{"clks": []}', "holds no CLKs"),
        (json.dumps({"clks": ["A" * 171 + "="]}), "the file has none"),
        (json.dumps({"clknblocks": [["A" * 171 + "=", 1, 2]]}), "2 block ids, and the project allows 1"),
        ("id,name\n1,Orla", "takes files of CLKs"),
    ],
)
def test_a_wrong_file_of_clks_is_refused(content, words, tmp_path):
    options = {"linkage_schema": PEOPLE, "source": "clks", "block_keys": 1}
    (path := Path(tmp_path, "clks.json")).write_text(content)
    with pytest.raises(EncoderError, match=words):
        schemas.Choices((), 1000, (), "clkhash", options).design().load(path, Mapping(), silent)


def test_only_the_chosen_encodings_options_count_and_a_refusal_stands_beside_its_option(world):
    typed = {"held": FIELDS, "classic-rehash_window": "4", "clkhash-linkage_schema": "{"}
    for encoding, field in (("classic", "classic-rehash_step"), ("clkhash", "clkhash-linkage_schema")):
        assert [*save(world, encoding=encoding, **typed).context["form"].errors] == [field]
    save(world, encoding="salted", **typed | {"population": 2000})
    assert (schema_of(world).encoding, schema_of(world).population) == ("salted", 2000)


def test_there_is_plainly_no_forecast_and_a_profile_refits_nothing(waiting):
    schemas.change_schema(FIELDS, 1000, encoding="classic", by=waiting.coordinator)
    with pytest.raises(RefusedError, match="no forecast for this encoding"):
        forecasts.request_forecast(FIELDS, 1000, encoding="classic", by=waiting.coordinator)
    waiting.north.send_profile()
    page = signed_in(waiting.coordinator).get(waiting.url("encoding:schema")).text
    assert "There is none for this encoding" in page
    assert "Refit" not in page
    assert agreement.current_pack(waiting.south.member).own.owes_profile


def test_the_api_takes_options_and_a_linkage_schema(world):
    def put(name, body):
        return with_token(world.coordinator).put(world.url(name), body, content_type="application/json").json()

    choices = {"template": "minimal", "population": 1000, "encoding": "classic"}
    assert put("api:schema", choices | {"options": {"blip": 0.02}})["options"]["blip"] == 0.02
    assert put("api:schema", choices | {"options": {"blip": []}})["error"]["code"] == "bad_option"
    assert put("api:schema_file", PEOPLE)["options"]["linkage_schema"] == PEOPLE
    assert "features is missing" in put("api:schema_file", '{"version": 3, "clkConfig": {}}')["error"]["message"]
    exported = schemas.export_schema(by=world.coordinator)
    assert schemas.read_schema(exported, schemas.Choices(FIELDS, 5000)) == schemas.Choices.of(schema_of(world))


@pytest.mark.usefixtures("database_beside_playwright")
def test_a_coordinator_picks_an_encoding_and_imports_a_linkage_schema(browser, live_server, world, tmp_path):
    visitor = Visitor(browser, set())
    cookie = signed_in(world.coordinator).cookies[settings.SESSION_COOKIE_NAME]
    visitor.page.context.add_cookies([{"name": cookie.key, "value": cookie.value, "url": live_server.url}])
    visitor.page.goto(live_server.url + world.url("encoding:change_schema"))
    visitor.page.get_by_text("Other encodings").click()
    assert not visitor.page.get_by_text("Hardenings").first.is_visible()
    visitor.page.get_by_label("Classic CLK", exact=True).check()
    visitor.page.get_by_text("Hardenings").first.click()
    visitor.page.get_by_label("BLIP's f").first.fill("0.02")
    visitor.look("classic")
    visitor.press("Save the schema")
    visitor.see("4,706 for a record")
    visitor.look("classic")

    (tmp_path / "linkage.json").write_text(json.dumps(dict(reversed(json.loads(PEOPLE).items())), indent=2))
    visitor.press("Import a schema")
    visitor.page.get_by_label("Schema file").set_input_files(tmp_path / "linkage.json")
    visitor.page.wait_for_function("() => document.forms[document.forms.length - 1].checkValidity()")
    visitor.press("Open in the editor")
    assert not visitor.page.get_by_text("Fields to link on").is_visible()
    visitor.page.get_by_label("Files of CLKs").check()
    visitor.look("clkhash")
    visitor.press("Save the schema")
    visitor.see("given_name; surname; sex")
    visitor.look("clkhash")
    assert schema_of(world).takes_clks
