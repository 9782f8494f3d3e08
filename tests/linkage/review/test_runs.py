"""Review between real runs."""

import subprocess
import sys
from contextlib import nullcontext
from dataclasses import asdict, replace

import pytest

from encoding.actions import epochs, schemas
from encoding.encoder.extract import read_ids
from encoding.encoder.pseudonyms import pseudonyms
from linkage.report import audited
from linkage.review import actions, filling, work
from linkage.review.models import Answer, Pair
from linkage.review.progress import Progress
from linkage.synthetic import write_set
from pprl_site.task_list import tasks_for
from tests.linkage.review.queues import answer, states
from tests.linkage.trials import read_rows, write_rows
from tests.live import ROOT, running_postgresql, site_environment
from tests.world import World, signed_in, with_token


@pytest.fixture(scope="module")
def people_files(tmp_path_factory):
    """Careless enough to leave doubts."""
    return write_set(tmp_path_factory.mktemp("people"), rows=[300, 300], overlap=0.7, noise=3)


def linked(run, *pairs):
    outcome = run.outcome()
    rows = [[outcome.rows_of(str(custodian), [name])[0] for custodian, name in pair.records] for pair in pairs]
    return [outcome.linkage.persons[first] == outcome.linkage.persons[second] for first, second in rows]


def north_id(world, pair):
    ids = read_ids(world.north.file)
    names = [name.tobytes() for name in pseudonyms(world.north.keys.pseudonym_key, ids)]
    return ids[names.index(dict(pair.records)[world.north.member.custodian_id])]


def overrule(run, reviewer, count):
    """Answers the next pairs against the run."""
    pairs = []
    for _ in range(count):
        pairs += answer(reviewer, "different" if linked(run, actions.take_pair(by=reviewer))[0] else "same")
    return pairs


def turns(member):
    return [task.link for task in tasks_for(member) if task.status == "yours"]


def test_decisions_bind_later_runs_and_epochs_and_the_queue_keeps_what_is_in_hand(world, ada):
    first = world.finish()
    gains = list(world.project.pairs.waiting().order_by("rank").values_list("gain", flat=True))
    assert gains[0] == max(gains) > gains[-1]
    assert "Review pairs" in turns(ada)
    pairs = overrule(first, ada, 3)
    wanted, held = [not each for each in linked(first, *pairs)], actions.take_pair(by=ada)
    assert Progress(world.project).unapplied == 3
    assert "Start a run to apply the decisions" in signed_in(world.coordinator).get(world.url("review:progress")).text

    assert linked(world.run(), *pairs) == wanted
    assert (Progress(world.project).unapplied, actions.held_pair(ada)) == (0, held)
    assert actions.answer_pair(held.pk, "skip", by=ada) not in [*pairs, held]

    epochs.renew_secret([], by=world.coordinator)
    assert linked(world.set_up(review="none").finish(), *pairs) == wanted
    assert not world.project.pairs.for_coordinators().exists()


def test_a_decision_goes_with_a_withdrawn_record_and_is_questioned_after_a_correction(world, ada, tmp_path):
    world.finish()
    pairs = withdrawn, corrected, untouched = answer(ada, "same", "same", "same")
    rows = {row["record_id"]: row for row in read_rows(world.north.file)}
    del rows[north_id(world, withdrawn)]
    changes = {"given_name": "Zebedee", "surname": "Quillfeather", "date_of_birth": "1901-02-03", "postcode": "99999"}
    rows[north_id(world, corrected)] |= changes
    write_rows(path := tmp_path / "later.csv", [*rows.values()])
    world.north.file = path
    world.north.upload()

    assert linked(world.run(), corrected, untouched) == [True, True]
    assert set(Pair.objects.filter(answers__isnull=False)) == set(pairs[1:])
    assert (Answer.objects.count(), states(corrected, untouched)) == (2, "changed+ decided+")
    browser = signed_in(world.coordinator)
    assert "has turned against a decision" in browser.get(world.url("review:settle")).text
    browser.post(world.url("review:settle"), {"pair": corrected.pk, "ruling": "different"})
    assert (states(corrected), linked(world.run(), corrected)) == ("decided-", [False])


def test_an_audit_sample_is_mixed_into_the_queue_and_measures_its_own_run(world, ada):
    run = world.finish()
    doubtful = set(world.project.pairs.waiting())
    assert work.audit(run) == []
    opened = with_token(world.coordinator).put(world.url("api:review_sample"), {"size": 20}, "application/json")
    assert opened.json() == {"run": str(run.pk), "drawn": 20, "reviewed": 0}
    drawn = [draw.pair for draw in run.sample.opened]
    assert set(world.project.pairs.waiting()) == doubtful | set(drawn) != doubtful
    verdicts = dict(zip(drawn, linked(run, *drawn), strict=True))
    mistaken = next(
        pair
        for pair in reversed(drawn)
        if verdicts[pair] and len(world.project.pairs.filter(first_pseudonym=pair.first_pseudonym)) == 1
    )
    verdicts[mistaken] = False

    later = world.run()
    while pair := actions.take_pair(by=ada):
        actions.answer_pair(pair.pk, {True: "same", False: "different"}.get(verdicts.get(pair), "skip"), by=ada)
    strata = work.audit(run)
    assert [sum(getattr(each, count) for each in strata) for count in ("reviewed", "wrong")] == [20, 1]
    assert sum(each.pairs for each in strata) == run.summary["candidates"]
    assert audited(run.summary, strata)["audit"]["false_per_1000"] > 0
    assert work.audit(later) == []
    assert "Start a run to apply them" in turns(world.coordinator)


def test_a_full_queue_says_what_it_left_out_and_a_refill_drops_what_is_outdated(world, ada, monkeypatch):
    run = world.finish()
    waiting = world.project.pairs.waiting().order_by("rank")
    before = list(waiting)
    work.fill_queue(run, run.outcome())
    assert list(waiting.all()) == before
    monkeypatch.setattr(filling, "MOST_QUEUED", 2)
    monkeypatch.setattr(filling.sampling, "MOST_DRAWS", 1)
    world.run()
    assert (list(waiting.all()), Progress(world.project).queue.left_out) == (before[:2], len(before) - 2)
    assert world.project.pairs.count() < 10


def test_the_signed_rule_decides_what_nobody_reviewed(db, storage_folder, tmp_path):
    # Large enough for doubtful pairs on both sides of a half, whatever the secret.
    world = World(write_set(tmp_path / "noisy", rows=[3000, 3000], noise=4), population=3000)
    likely = world.finish().summary["links"]
    assert world.set_up(doubtful="sure").sign_off().run().summary["links"] < likely
    actions.choose_threshold(0.02, by=world.set_up(doubtful="chosen").sign_off().coordinator)
    assert world.run().summary["links"] > likely
    assert not Pair.objects.exists()


def test_a_run_with_no_candidates_leaves_an_empty_queue(world, ada, tmp_path):
    stranger = {"given_name": "Zebedee", "surname": "Quillfeather", "date_of_birth": "1901-02-03", "postcode": "99999"}
    world.south.file = write_rows(tmp_path / "one.csv", [read_rows(world.south.file)[0] | stranger])
    assert world.finish().summary["candidates"] == 0
    assert (actions.take_pair(by=ada), turns(ada)) == (None, [])
    assert "Audit the latest run" not in signed_in(world.coordinator).get(world.url("review:progress")).text


def test_a_classic_encoding_is_reviewed_on_its_fields_and_likeness(world, ada):
    choices = schemas.Choices.of(world.project.schema_versions.latest().schema)
    classic = replace(choices, encoding="classic", options={"structure": "field"})
    schemas.change_schema(**asdict(classic), by=world.coordinator)
    world.finish()
    pair = actions.take_pair(by=ada)
    assert set(pair.levels_by_field) == set(choices.fields)
    assert "Likeness of the whole records" in signed_in(ada).get(world.url("review:desk")).text


@pytest.mark.parametrize("database", ["SQLite", "PostgreSQL"])
def test_reviewers_who_work_at_once_never_collide_even_while_the_queue_is_refilled(database, tmp_path):
    with running_postgresql(tmp_path / "log") if database == "PostgreSQL" else nullcontext("") as url:
        variables = site_environment(tmp_path, DATABASE_URL=url, DJANGO_SETTINGS_MODULE="tests.settings")
        command = [sys.executable, "-m", "tests.linkage.review.many_reviewers"]
        done = subprocess.run(command, cwd=ROOT, env=variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout == "Each of 24 pairs has 2 answers, and the trail counts 48.\n"
