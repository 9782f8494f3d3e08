import pytest
from django.core.exceptions import PermissionDenied
from django.core.files.uploadedfile import SimpleUploadedFile

from encoding.actions import forecasts, profiles, schemas
from encoding.encoder.fields import Field
from encoding.encoder.schema import TEMPLATES
from linkage.synthetic import USUAL_FIELDS
from projects.errors import RefusedError
from tests.world import FIELDS, signed_in


def schema_of(world):
    return world.project.epochs.latest().schema


def editor(world, query=""):
    return signed_in(world.coordinator).get(world.url("encoding:change_schema") + query)


def test_the_editor_saves_a_version_that_the_custodians_must_sign(world):
    typed = {"held": TEMPLATES["health"], "population": 9000, "stand_ins": " Ward  Nine\r\n\r\nAlpha\nAlpha"}
    signed_in(world.coordinator).post(world.url("encoding:change_schema"), typed | {"salted-rarity_limit": "0.3"})
    schema, setup = schema_of(world), world.project.setups.latest()
    assert (set(schema.fields), schema.population) == (set(TEMPLATES["health"]), 9000)
    assert (schema.stand_ins, schema.rarity_limit) == (("Alpha", "Ward Nine"), 0.3)
    assert (setup.schema_version, setup.signed_off) == (2, False)
    assert dict(setup.schema)["Extra stand-ins"] == "“Alpha”\n“Ward Nine”"
    assert [version.schema.population for version in world.project.schema_versions.all()] == [9000, 1000]
    assert world.audited("schema.set")[-1][1]["hash"] == schema.hash


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ({"held": [Field.SEX]}, "cannot tell 7,000 people apart"),
        ({"stand_ins": "Ward Nine\n" + "x" * 101}, "at most 100 printable characters"),
        ({"salted-rarity_limit": "0.9"}, "Rarity limit must be one of"),
    ],
)
def test_a_refused_edit_keeps_what_was_typed(world, typed, words):
    typed = {"held": FIELDS, "population": 7000, "stand_ins": "Ward Nine"} | typed
    page = signed_in(world.coordinator).post(world.url("encoding:change_schema"), typed).text
    assert all(text in page for text in (words, 'value="7000"', "Ward Nine"))
    assert world.project.schema_versions.count() == 1


def test_the_editor_starts_from_a_template_a_version_or_what_the_custodians_hold(waiting):
    for party in waiting.parties:
        party.send_profile()
    schemas.change_schema(TEMPLATES["health"], 5000, by=waiting.coordinator)
    for query, fields, population in (
        ("", TEMPLATES["health"], 5000),
        ("?template=census", TEMPLATES["census"], 5000),
        ("?template=shared", USUAL_FIELDS, 5000),
        ("?version=1", FIELDS, 1000),
    ):
        initial = editor(waiting, query).context["form"].initial
        assert (set(initial["held"]), initial["population"]) == (set(fields), population)
    for query in ("?template=x", "?version=99", "?version=x", "?version=" + "9" * 30, "?forecast=x"):
        assert editor(waiting, query).status_code == 404


def test_a_schema_exported_from_one_project_opens_in_the_editor_of_another(world, waiting):
    schemas.change_schema(TEMPLATES["census"], 30_000, stand_ins=["<b>Nobody"], by=world.coordinator)
    exported = signed_in(world.north.member).get(world.url("encoding:export_schema")).getvalue()
    assert world.audited("schema.exported") == [("north@example.org", {"version": 2})]

    def send(data):
        file = SimpleUploadedFile("schema.json", data)
        return signed_in(waiting.coordinator).post(waiting.url("encoding:import_schema"), {"file": file}).text

    assert all(text in send(exported) for text in ('value="30000"', "&lt;b&gt;Nobody"))
    assert "was altered" in send(exported.replace(b"30000", b"1000"))
    assert "is a profile, not a schema" in send(waiting.north.profile())
    assert schema_of(waiting).population == 1000
    assert schemas.import_schema(exported, by=waiting.coordinator).schema == schema_of(world)


def test_a_change_that_another_overtakes_is_refused(world, monkeypatch):
    design = schemas.design

    def interrupted(*args, **options):
        monkeypatch.undo()
        schemas.change_schema(FIELDS, 3000, by=world.coordinator)
        return design(*args, **options)

    monkeypatch.setattr(schemas, "design", interrupted)
    with pytest.raises(RefusedError, match="just now"):
        schemas.change_schema(FIELDS, 2000, by=world.coordinator)
    assert schema_of(world).population == 3000


def test_actions_check_the_role_themselves(world):
    custodian, reviewer = world.north.member, world.add_reviewer()
    for action in (
        lambda: schemas.refit_schema(by=custodian),
        lambda: schemas.import_schema(b"", by=custodian),
        lambda: schemas.export_schema(by=reviewer),
        lambda: profiles.skip_profiles(by=custodian),
        lambda: profiles.send_profile(b"", by=world.coordinator),
        lambda: profiles.visible_profiles(reviewer),
        lambda: forecasts.request_forecast(FIELDS, 1000, by=custodian),
    ):
        with pytest.raises(PermissionDenied):
            action()
