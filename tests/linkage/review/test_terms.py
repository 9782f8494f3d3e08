from dataclasses import asdict, replace

import pytest

from encoding.actions import schemas
from linkage.review import actions, work
from projects.errors import RefusedError
from tests.world import signed_in, with_token

TYPED = {"purpose": "Hips.", "legal_basis": "Consent.", "ethics_reference": "None needed", "end_date": "2999-01-01"}
DISCLOSING = {"review": "single", "disclosable": ["birth_date", "surname"], "disclosure_budget": 40}


def latest(world):
    return world.project.setups.latest()


def test_by_default_nothing_is_reviewed_disclosed_or_shown(world):
    setup = latest(world)
    assert (setup.reviewed, setup.discloses, setup.shows_links, work.doubtful(world.project)) == (0, 0, 0, 0.5)


def test_each_term_takes_a_new_sign_off_and_is_marked_for_the_custodian(world):
    browser = signed_in(world.north.member)
    for change in ({"review": "single"}, {"doubtful": "sure"}, {"shows_links": True}, DISCLOSING):
        assert not latest(world.sign_off().set_up(**change)).signed_off
        assert (page := browser.get(world.url("projects:setup")).text).count("<mark>Changed") == 1
    assert "at most 40 values" in page
    assert "Fields: Surname; Birth date." in page
    assert work.doubtful(world.project) == 0.9
    with pytest.raises(RefusedError, match="Nothing has changed"):
        world.set_up(disclosable=["surname", "birth_date", "surname"])


def test_disclosure_needs_review_a_budget_and_fields_of_the_schema(world):
    for wrong, refusal in (
        ({"review": "none"}, "only to reviewers"),
        ({"disclosure_budget": 0}, "most values"),
        ({"disclosable": ["phone"]}, "“phone” is not one"),
    ):
        with pytest.raises(RefusedError, match=refusal):
            world.set_up(**DISCLOSING | wrong)


def test_a_field_that_leaves_the_schema_can_no_longer_be_disclosed(world):
    world.set_up(review="single", disclosable=["sex"], disclosure_budget=5)
    choices = schemas.Choices.of(world.project.schema_versions.latest().schema)
    fewer = replace(choices, fields=[field for field in choices.fields if field != "sex"])
    schemas.change_schema(**asdict(fewer), by=world.coordinator)
    assert (latest(world).disclosable, latest(world).disclosure_budget) == ([], 0)


def test_the_form_and_the_call_set_the_terms(world):
    signed_in(world.coordinator).post(world.url("projects:edit_setup"), TYPED | DISCLOSING | {"shows_links": "on"})
    sent = TYPED | {"results_for": [], "summary_for": [], "doubtful": "chosen"}
    got = with_token(world.coordinator).put(world.url("api:setup"), sent, "application/json").json()
    assert [got[name] for name in latest(world).OPTIONS] == [
        True,
        "ids",
        "",
        None,
        None,
        "single",
        "chosen",
        ["surname", "birth_date"],
        40,
    ]


def test_the_coordinator_chooses_a_threshold_only_where_the_custodians_signed_for_that(world):
    with pytest.raises(RefusedError, match="set-up fixes the rule"):
        actions.choose_threshold(0.8, by=world.coordinator)
    world.set_up(doubtful="chosen").sign_off()
    with pytest.raises(RefusedError, match="above 0 and below 1"):
        actions.choose_threshold(1, by=world.coordinator)
    with_token(world.coordinator).put(world.url("api:review_threshold"), {"probability": 0.8}, "application/json")
    assert (work.doubtful(world.project), latest(world).signed_off) == (0.8, True)
    assert world.audited("review.threshold_chosen") == [("corin@example.org", {"probability": "0.8"})]
    assert work.doubtful(world.set_up(doubtful="likely").project) == 0.5
