from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from linkage.review import actions, progress, work
from linkage.review.actions import tally
from linkage.review.models import Answer, Lease
from pprl_site.task_list import tasks_for
from projects import actions as people
from projects.errors import RefusedError
from tests.linkage.review.queues import add_reviewer, answer, enqueue, lone_pairs, states
from tests.world import signed_in, with_token

DISCLOSING = {"disclosable": ["surname"], "disclosure_budget": 10}


def let_leases_lapse():
    Lease.objects.update(until=timezone.now() - timedelta(seconds=1))


def test_two_reviewers_never_hold_one_pair_or_its_rivals(world, ada, ben):
    first, rival, other = enqueue(world, ["N1-S1", "N1-S2", "N3-S3"])
    assert [actions.take_pair(by=each) for each in (ada, ben, ada)] == [first, other, first]
    assert actions.answer_pair(other.pk, "same", by=ben) is None
    assert actions.answer_pair(first.pk, "different", by=ada) == rival


def test_a_lapsed_lease_is_good_until_another_reviewer_takes_the_pair(world, ada, ben):
    first, second = enqueue(world, lone_pairs(2))
    actions.take_pair(by=ada)
    let_leases_lapse()
    assert actions.answer_pair(first.pk, "same", by=ada) == second
    let_leases_lapse()
    assert actions.take_pair(by=ben) == second
    for pair in (first, second):
        with pytest.raises(RefusedError, match="no longer with you"):
            actions.answer_pair(pair.pk, "different", by=ada)
    assert states(first, second) == "decided+ open"


def test_a_skipped_pair_goes_to_others_and_can_be_had_again(world, ada, ben):
    first, second = enqueue(world, lone_pairs(2))
    answer(ada, "skip", "skip")
    assert actions.take_pair(by=ada) is None
    assert answer(ben, "same") == [first]
    assert actions.restore_skipped(by=ada) == 1
    assert actions.take_pair(by=ada) == second


def test_undo_goes_back_answer_by_answer_and_reopens_what_they_implied(world, ada):
    pairs = first, rival, other = enqueue(world, ["N1-S1", "N1-S2", "N3-S3"])
    assert answer(ada, "same", "different") == [first, other]
    assert states(*pairs) == "decided+ implied- decided-"
    with pytest.raises(RefusedError, match="not your last answer"):
        actions.undo_answer(first.pk, by=ada)
    assert [actions.undo_answer(pair.pk, by=ada) for pair in (other, first)] == [other, first]
    assert states(*pairs) == "open open open"
    assert world.audited("review.undone") == [("ada@example.org", {"pair": each.pk.hex[:8]}) for each in (other, first)]
    assert actions.answer_pair(first.pk, "different", by=ada) == rival


def test_undo_does_not_take_a_pair_whose_rival_another_reviewer_holds(world, ada, ben):
    first, rival = enqueue(world, ["N1-S1", "N1-S2"])
    answer(ada, "different")
    assert actions.take_pair(by=ben) == rival
    assert actions.undo_answer(first.pk, by=ada) is None
    assert states(first) == "open"


def test_a_chain_of_decisions_never_asks_for_two_records_of_one_file_in_a_person(world, ada):
    world.add("East")
    world.sign_off()
    pairs = enqueue(world, ["N1-S1", "S1-E1", "E1-N2", "E1-N1", "N2-S2"])
    answer(ada, "same", "same")
    assert states(*pairs) == "decided+ decided+ implied- implied+ open"


def test_double_review_is_blind_until_a_third_person_must_settle_it(world, ada, ben):
    world.set_up(review="double").sign_off()
    pairs = *_, ruled = enqueue(world, lone_pairs(4))
    answer(ada, "same", "different", "same", "same", note="Perhaps twins")
    assert (states(*pairs), actions.take_pair(by=ada)) == ("open open open open", None)
    actions.take_pair(by=ben)
    assert "“Perhaps twins”" not in signed_in(ben).get(world.url("review:desk")).text
    answer(ben, "same", "different", "different", "different")
    assert states(*pairs) == "decided+ decided- disputed disputed"
    assert progress.Progress(world.project).agreement == progress.Agreement(4, 0.5, 0)

    cleo = add_reviewer(world, "cleo")
    actions.take_pair(by=cleo)
    assert "“Perhaps twins”" in signed_in(cleo).get(world.url("review:desk")).text
    answer(cleo, "different")
    assert "Settle them" in [task.link for task in tasks_for(world.coordinator) if task.status == "yours"]
    actions.rule_on_pair(ruled.pk, True, by=world.coordinator)
    assert states(*pairs) == "decided+ decided- decided- decided+"
    assert world.audited("review.ruled") == [("corin@example.org", {"pair": ruled.pk.hex[:8]})]


def test_kappa_allows_for_chance():
    votes = [(True, True)] * 40 + [(False, False)] * 40 + [(True, False)] * 20
    assert progress.agreement(votes).kappa == pytest.approx(0.6)
    assert progress.agreement([(True, True)]) == progress.Agreement(1, 1, None)


def test_one_answer_decides_once_the_set_up_asks_for_no_more(world, ada):
    world.set_up(review="double").sign_off()
    enqueue(world, lone_pairs(1))
    answer(ada, "same")
    assert work.decisions(world.project) == []
    world.set_up(review="single").sign_off()
    assert [decision.same for decision in work.decisions(world.project)] == [True]


def test_a_pair_that_needs_values_waits_for_its_own_reviewer(world, ada, ben):
    pairs = first, second, third = enqueue(world, lone_pairs(3))
    with pytest.raises(RefusedError, match="lets no values be disclosed"):
        answer(ada, "disclose")
    world.set_up(**DISCLOSING).sign_off()
    answer(ada, "disclose", "disclose", "disclose")
    assert (actions.take_pair(by=ben), list(actions.to_disclose(ada))) == (None, pairs)
    assert first.levels_by_field["birth_date"] == "similar"

    actions.mark_requested(pairs, by=ada)
    assert (actions.last_answer(ada), list(actions.to_disclose(ada))) == (None, [])
    assert actions.record_disclosed({first.pk: False}, by=ben) == 0
    assert actions.record_disclosed({first.pk: True, second.pk: None}, by=ada) == 2
    assert actions.record_disclosed({first.pk: False}, by=ada) == 0
    assert states(*pairs) == "decided+ open referred"

    people.remove_member(ada, by=world.coordinator)
    work.sweep()
    assert states(first, third) == "decided+ open"


def test_a_contradiction_is_shown_whole_and_a_ruling_ends_it(world, ada):
    world.set_up(**DISCLOSING).sign_off()
    pairs = first, rival, other = enqueue(world, ["N1-S1", "N1-S2", "N3-S3"])
    answer(ada, "disclose", "disclose", "same")
    actions.record_disclosed({first.pk: True, rival.pk: True}, by=ada)
    assert states(*pairs) == "contradiction+ contradiction+ decided+"
    assert [set(case) for case in progress.cases(world.coordinator)] == [{first, rival}]
    listed = with_token(world.coordinator).get(world.url("api:review_rulings")).json()["results"]
    assert [pair["reason"] for pair in listed] == ["contradiction"] * 2

    for pair in (rival, other):
        signed_in(world.coordinator).post(world.url("review:settle"), {"pair": pair.pk, "ruling": "reopen"})
    assert states(*pairs) == "decided+ implied- open"
    assert actions.take_pair(by=ada) == other
    with pytest.raises(RefusedError, match="with the reviewers now"):
        actions.rule_on_pair(other.pk, True, by=world.coordinator)


def test_once_values_could_have_been_seen_a_note_is_one_of_the_listed_reasons(world, ada):
    enqueue(world, lone_pairs(3))
    answer(ada, "skip", note="<b>Odd</b> birthday")
    assert "&lt;b&gt;Odd" in signed_in(world.coordinator).get(world.url("review:answers")).text
    world.set_up(**DISCLOSING).set_up(disclosable=[]).sign_off()
    with pytest.raises(RefusedError, match="listed reasons") as refusal:
        answer(ada, "same", note="Orla Venning")
    assert "Venning" not in str(refusal.value)
    answer(ada, "same", note="Perhaps twins")
    assert [each.note for each in Answer.objects.all()] == ["<b>Odd</b> birthday", "Perhaps twins"]


def test_the_trail_counts_every_answer_in_few_entries_and_never_says_which_way_it_went(world, ada, monkeypatch):
    monkeypatch.setattr(tally, "ANSWERS_AN_ENTRY", 3)
    enqueue(world, lone_pairs(9))
    answer(ada, "same", "same", "skip", "different")
    pair = actions.answer_pair(actions.take_pair(by=ada).pk, "same", by=ada)
    work.sweep()
    assert len(world.audited("review.answered")) == 2
    Answer.objects.update(at=timezone.now() - timedelta(hours=1))
    work.sweep()
    actions.answer_pair(pair.pk, "different", by=ada)
    work.decisions(world.project)
    entries = [details for _, details in world.audited("review.answered")]
    assert {entry["reviewer"] for entry in entries} == {"ada@example.org"}
    counts = [{name: entry[name] for name in entry.keys() - {"reviewer", "since"}} for entry in entries]
    assert counts == [{"answered": 2, "skipped": 1}, *[{"answered": 1}] * 3]


@pytest.mark.parametrize(
    ("change", "refusal"),
    [
        (lambda world: world.set_up(purpose="Hips."), "sign off"),
        (lambda w: w.set_up(review="none").sign_off(), "no rev"),
    ],
)
def test_no_evidence_is_shown_without_signed_terms_for_review(world, ada, change, refusal):
    (pair,) = enqueue(world, lone_pairs(1))
    actions.take_pair(by=ada)
    change(world)
    page = signed_in(ada).get(world.url("review:desk")).text
    assert refusal in page
    assert "Surname" not in page
    for attempt in (
        lambda: actions.take_pair(by=ada),
        lambda: actions.answer_pair(pair.pk, "same", by=ada),
        lambda: progress.cases(world.coordinator),
    ):
        with pytest.raises(RefusedError, match=refusal):
            attempt()


def test_a_custodian_that_leaves_takes_its_pairs_and_their_implications(world, ada):
    east = world.add("East")
    world.sign_off()
    *_, implied = enqueue(world, ["N1-E1", "S1-E1", "N1-S1"])
    answer(ada, "same", "same")
    people.remove_custodian(east.member.custodian, by=world.coordinator)
    assert (list(world.project.pairs.all()), states(implied), Answer.objects.count()) == ([implied], "open", 0)


def test_a_reviewer_gets_levels_and_rivals_and_nothing_that_names_or_scores_a_record(world, ada):
    first, rival = enqueue(world, ["N1-S1", "N1-S2"])
    client = with_token(ada)
    taken, page = client.post(world.url("api:review_lease")), signed_in(ada).get(world.url("review:desk"))
    desk = taken.json()
    assert [each["records"] for each in (desk["pair"], *desk["rivals"])] == [
        ["North", "South 1"],
        ["North", "South 2"],
    ]
    assert desk["pair"]["evidence"]["levels"]["given_name"] == "similar"
    assert ">Rival<" in page.text
    for secret in ("0.43", first.first_pseudonym.hex, str(first.first_pseudonym), str(first.second_pseudonym)):
        assert secret not in taken.text + page.text

    sent = {"pair": first.pk, "verdict": "different"}
    desk = client.post(world.url("api:review_answers"), sent, "application/json").json()
    assert (desk["pair"]["evidence"]["id"], desk["rivals"][0]["evidence"]["decision"]) == (str(rival.pk), False)
    assert client.post(world.url("api:review_answers"), sent, "application/json").json()["error"]["code"] == "not_held"
    review = with_token(world.coordinator).get(world.url("api:review")).json()
    assert (review["waiting"], review["decided"], review["errors_waiting"]) == (1, 1, 0.4321)


def test_an_encoding_without_fields_shows_the_similarity(world, ada):
    enqueue(world, lone_pairs(1), {"columns": [], "levels": [], "tags": None, "score": 0.77})
    assert actions.take_pair(by=ada).levels_by_field == {}
    assert "<td>0.77</td>" in signed_in(ada).get(world.url("review:desk")).text


def test_the_next_pair_takes_the_same_queries_and_no_scan_however_many_wait(world, ada):
    browser, counts = signed_in(ada), []
    for start, more in ((0, 3), (3, 300)):
        enqueue(world, lone_pairs(more, start))
        sent = {"pair": actions.take_pair(by=ada).pk, "verdict": "same"}
        with CaptureQueriesContext(connection) as queries:
            assert "the same person?" in browser.post(world.url("review:answer"), sent, follow=True).text
        counts.append(len(queries))
    assert counts[0] == counts[1]
    if connection.vendor != "sqlite":
        return  # PostgreSQL rightly scans tables as small as these
    for sql in [query["sql"] for query in queries if query["sql"].startswith("SELECT") and "review_" in query["sql"]]:
        plan = " ".join(step[-1] for step in connection.cursor().execute(f"EXPLAIN QUERY PLAN {sql}").fetchall())
        assert "SCAN review_pair" not in plan
        assert "SCAN review_answer" not in plan
        assert "review_pair" not in plan or "TEMP B-TREE" not in plan or "review_lease" in plan, sql
