"""What the site asks for, relays, refuses and deletes."""

from dataclasses import replace
from datetime import timedelta
from io import BytesIO

import pytest
from django.utils import timezone

from encoding.encoder.disclosure.batch import Decisions, Place, Verdict, open_batch
from encoding.encoder.disclosure.view import show
from encoding.encoder.errors import EncoderError
from encoding.encoder.sealed_file import sealing
from linkage.disclosure import actions, tasks
from linkage.disclosure.models import Batch, Item, Request
from linkage.review.actions import open_sample
from linkage.review.models import Pair
from pprl_site.task_list import tasks_for
from projects import actions as people
from projects.errors import RefusedError
from tests.linkage.disclosure.parties import TERMS, Study
from tests.linkage.review.queues import add_reviewer, answer, states
from tests.world import with_token


@pytest.fixture
def study(world, tmp_path):
    return Study(world, tmp_path).send_card()


def disclosed(study):
    return sorted(value for record in study.open()[1].values() for value in record.values())


def is_erased():
    return not (Item.objects.exists() or any(each.sealed or each.records for each in Request.objects.all()))


def turns(member):
    return [task.title for task in tasks_for(member) if task.status == "yours" and "/disclosure/" in task.url]


def test_a_batch_goes_round_is_in_the_trail_and_leaves_nothing_behind(study, world):
    pairs = study.mark("N2-S2", "N1-S1")
    assert turns(study.reviewer) == ["Ask for values"]
    actions.ask(by=study.reviewer)
    assert (turns(study.reviewer), turns(world.north.member)) == ([], ["Answer the request of batch 1"])
    study.answer("N")
    with pytest.raises(RefusedError, match="still with the custodians"):
        study.open()
    study.answer("S")
    assert (turns(study.reviewer), turns(world.north.member)) == (["Decide batch 1"], [])
    names = ["bob", "robert", "thessalone", "thessalonne", "varorwby", "varrowby"]
    assert disclosed(study) == ["1984-03-11", "1984-11-03", *names]  # not Yelena, who agrees, nor a postcode

    decisions = study.decisions({1: Verdict.DIFFERENT, 2: Verdict.SAME})
    assert not is_erased()
    actions.send_decisions(1, decisions, by=study.reviewer)
    assert states(*pairs) == "decided- decided+"
    assert is_erased()
    [(actor, entry), _] = world.audited("disclosure.answered")
    assert (actor, entry["reviewer"], entry["records"], entry["values"]) == (
        "north@example.org",
        "revel@example.org",
        2,
        4,
    )
    assert entry in [details for _, details in world.audited("disclosure.requested")]
    assert world.audited("batch.decided")[0][1] == {"batch": 1, "outcome": "The reviewer decided 2 of 2."}
    with pytest.raises(RefusedError, match="is closed"):
        actions.send_decisions(1, decisions, by=study.reviewer)


def test_a_real_runs_pairs_get_their_own_records_values(world, tmp_path):
    study = Study(
        world, tmp_path, own_files=False, disclosable=["given_name", "surname"], disclosure_budget=200
    ).send_card()
    world.finish()
    open_sample(40, by=world.coordinator)
    answer(study.reviewer, *["disclose"] * 40)
    actions.ask(by=study.reviewer)
    study.answer("NS")
    batch, values = study.open()
    assert all(
        len(values[Place(at, n)]) == len(fields)
        for at, each in enumerate(batch.sources)
        for n, fields in enumerate(each.records)
    )
    notes = [row.note for pair in show(batch, values, {}) for row in pair.rows if row.pieces]
    assert notes and "Same" not in notes


def test_rivals_stand_together_and_share_what_is_asked(study):
    study.ask("N1-S1", "N2-S2", "N1-S3")
    study.enqueue("N1-S4", rank=None)
    assert {each.custodian.name: each.cost for each in Request.objects.all()} == {"North": 4, "South": 5}
    study.answer("NS")
    shown = show(*study.open(), {})
    assert [(pair.rivals, len(pair.outside)) for pair in shown] == [([1], 1), ([0], 1), ([], 0)]
    assert [row.label for row in shown[1].rows if row.pieces] == ["Given name"]
    assert not any(row.pieces for row in shown[0].outside[0].rows)


def test_pairs_that_disclosure_cannot_help_or_the_budget_cannot_cover_go_back(study, world):
    world.set_up(disclosure_budget=3).sign_off()
    assert states(*study.ask("N3-S4", "N2-S2", "N1-S1")) == "open referred open"
    assert [budget.left for budget in actions.visible_budgets(world.coordinator)] == [2, 2]


def test_without_evidence_by_field_every_approved_field_is_asked_for(study):
    study.mark("N2-S2", evidence={"columns": [], "levels": [], "tags": 0, "score": 0.8})
    actions.ask(by=study.reviewer)
    study.answer("NS")
    assert [row.note for row in show(*study.open(), {})[0].rows] == ["Same", "1 insertion", "Same"]


def test_declining_deletes_the_other_answer_and_costs_the_decliner_nothing(study, world):
    pairs = study.ask("N1-S1")
    study.answer("N")
    assert actions.decline_request(1, by=world.south.member).outcome == "South declined."
    assert is_erased()
    assert states(*pairs) == "open"
    assert [budget.left for budget in actions.visible_budgets(world.coordinator)] == [17, 20]
    assert world.audited("disclosure.declined")[0][1]["custodian"] == "South"


def test_the_other_custodians_pairs_go_on_when_a_third_declines(world, tmp_path):
    west = world.add("West")
    study = Study(world, tmp_path).send_card()
    pairs = study.ask("N1-S1", "N2-W1")
    study.answer("NS")
    actions.decline_request(1, by=west.member)
    assert states(*pairs) == "referred open"
    assert len(study.open()[0].cases) == 1


def test_the_site_keeps_only_the_signed_padded_answer_to_this_request(study, world):
    study.ask("N1-S1")
    study.ask("N2-S2")
    north, good = world.north, study.sealed("N")
    with sealing(
        short := BytesIO(), north.keys, study.keys.card, actions.download_request(1, by=north.member).subject
    ) as sink:
        sink.write(b"bob")
    for data, message in (
        (north.file.read_bytes(), "not a Veilmatch sealed file"),
        (study.sealed("S"), "another key file"),
        (study.sealed("N", 2), "answers another request"),
        (good[:-100] + bytes(100), "altered"),
        (short.getvalue(), "not of the size"),
    ):
        with pytest.raises(RefusedError, match=message):
            actions.answer_request(1, data, by=north.member)
    assert not any(each.sealed for each in Request.objects.all())
    actions.answer_request(1, good, by=north.member)
    with pytest.raises(RefusedError, match="needs nothing more of you"):
        actions.answer_request(1, good, by=north.member)
    assert actions.download_request(2, by=north.member).spent == 3


def test_only_its_reviewer_opens_and_decides_a_batch(study, world):
    [pair] = study.ask("N1-S1")
    study.answer("NS")
    batch, impostor = study.open()[0], replace(study.keys, seed=bytes(32))
    with pytest.raises(RefusedError, match="not one of yours"):
        actions.download_batch(1, by=add_reviewer(world, "ben"))
    with pytest.raises(EncoderError, match="sealed to another reviewer"):
        open_batch(study.folder / "batch", impostor)
    for decisions, message in (
        (Decisions.signed(batch, {1: Verdict.SAME}, impostor), "not signed with the key file of Revel"),
        (replace(Decisions.signed(batch, {1: Verdict.SAME}, study.keys), decided=()), "were altered"),
        (Decisions.signed(replace(batch, number=2), {1: Verdict.SAME}, study.keys), "for batch 2"),
        (Decisions.signed(batch, {1: "varrowby"}, study.keys), "not a decisions file"),
    ):
        with pytest.raises(RefusedError, match=message):
            actions.send_decisions(1, decisions.to_bytes(), by=study.reviewer)
    actions.send_decisions(1, study.decisions({}), by=study.reviewer)
    assert states(pair) == "open"


def test_a_pair_whose_record_is_withdrawn_drops_out_and_the_rest_are_decided(study):
    gone, kept = study.ask("N1-S1", "N2-S2")
    study.answer("NS")
    decisions = study.decisions({1: Verdict.DIFFERENT, 2: Verdict.SAME})
    gone.delete()
    assert [case.number for case in study.open()[0].cases] == [2]
    actions.send_decisions(1, decisions, by=study.reviewer)
    assert states(kept) == "decided+"


LAPSES = {
    "within 30 days": lambda study: Batch.objects.update(created_at=timezone.now() - timedelta(days=31)),
    "end date": lambda study: study.world.project.setups.update(end_date=timezone.localdate() - timedelta(days=1)),
    "reviewer left": lambda study: people.remove_member(study.reviewer, by=study.world.coordinator),
    "no longer lets": lambda study: study.world.set_up(disclosable=["surname"]),
    "withdrawn": lambda study: Pair.objects.all().delete(),
}


@pytest.mark.parametrize("reason", LAPSES)
def test_a_batch_that_can_go_no_further_is_refused_at_once_and_then_erased(study, world, reason):
    study.ask("N1-S1")
    study.answer("N")
    tasks.sweep()
    assert not is_erased()
    LAPSES[reason](study)
    with pytest.raises(RefusedError, match=reason):
        actions.download_request(1, by=world.south.member)
    tasks.sweep()
    assert is_erased()
    assert reason in world.audited("batch.dropped")[0][1]["outcome"]
    assert not Pair.objects.filter(state="referred").exists()


def test_nothing_is_asked_or_sent_on_terms_that_are_unsigned_or_do_not_allow_it(study, world):
    study.ask("N1-S1")
    sealed = study.sealed("N")
    world.set_up(disclosure_budget=2)
    with pytest.raises(RefusedError, match="must first sign off"):
        actions.answer_request(1, sealed, by=world.north.member)
    world.sign_off()
    with pytest.raises(RefusedError, match="no longer covers"):
        actions.answer_request(1, sealed, by=world.north.member)
    world.set_up(**TERMS | {"disclosable": [], "disclosure_budget": 0}).sign_off()
    with pytest.raises(RefusedError, match="lets no values"):
        actions.ask(by=study.reviewer)


def test_a_card_is_its_senders_own_needs_no_epoch_and_is_not_replaced_under_an_open_batch(world, tmp_path):
    study = Study(world, tmp_path)
    assert turns(study.reviewer) == ["Make your key file and send your card"]
    with pytest.raises(RefusedError, match="First make your key file"):
        study.ask("N1-S1")
    with pytest.raises(RefusedError, match="another person"):
        actions.send_card(study.keys.card.to_bytes(), by=add_reviewer(world, "ben"))
    with pytest.raises(RefusedError, match="altered"):
        actions.send_card(replace(study.keys.card, sealing_key=bytes(32)).to_bytes(), by=study.reviewer)
    actions.ask(by=study.send_card().send_card().reviewer)
    study.keys = replace(study.keys, seed=bytes(32))
    with pytest.raises(RefusedError, match="sealed to your earlier key file"):
        study.send_card()
    actions.drop_batch(1, by=study.reviewer)
    study.send_card()
    assert [len(world.audited(f"reviewer_card.{event}")) for event in ("sent", "replaced")] == [1, 1]
    assert world.project.epochs.latest().agreed


def test_the_reviewers_and_the_coordinators_calls(study, world):
    study.mark("N1-S1", "N2-S2")
    client = with_token(study.reviewer)
    for number in (1, 2):
        made = client.post(world.url("api:batches"), {"most": 1}, "application/json").json()["batch"]
        assert (made["number"], made["pairs"], made["state"]) == (number, 1, "waiting")
    assert client.post(world.url("api:batches"), {}, "application/json").json()["error"]["code"] == "nothing_marked"
    study.answer("NS")
    assert client.get(world.url("api:batch_file", 1)).content == actions.download_batch(1, by=study.reviewer)
    sent = client.post(world.url("api:batch_decisions", 1), study.decisions({1: Verdict.SAME}), "application/json")
    assert sent.json()["state"] == "decided"
    assert with_token(world.coordinator).delete(world.url("api:batch", 2)).status_code == 204
    assert [each["state"] for each in client.get(world.url("api:batches")).json()["results"]] == ["dropped", "decided"]
    [budget] = with_token(world.north.member).get(world.url("api:budgets")).json()["results"]
    assert (budget["sent"], budget["asked"], budget["left"]) == (3, 0, 17)
