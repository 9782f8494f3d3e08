"""The other families of encodings, in rehearsals and in a project."""

import numpy as np
import pytest

from encoding.actions import schemas
from encoding.encoder.errors import EncoderError
from encoding.encoder.extract import load_extract
from encoding.encoder.rehearsal import encode_in_order
from encoding.encoder.schema import design
from linkage.engine.keyed import MOST_SHARING, KeyMatcher
from linkage.engine.pairs import Candidates
from linkage.review.evidence import by_column, shown
from linkage.synthetic import USUAL_FIELDS
from tests.linkage.trials import Trial, invented, write_rows
from tests.world import FIELDS, signed_in


@pytest.mark.parametrize(
    ("encoding", "options", "least_recall"),
    [
        ("match_keys", {}, 0.88),
        ("match_keys", {"keys": "slk581"}, 0.6),
        ("phonetic", {}, 0.9),
        ("embedding", {}, 0.94),
        ("blocked", {"sizes": "noise", "epsilon": 2}, 0.9),
    ],
)
def test_each_links_three_files_that_arrive_in_increments(tmp_path, encoding, options, least_recall):
    trial = Trial(tmp_path, *invented(500, parties=3), encoding=encoding, options=options, increments=1, base=0.97)
    assert [(run["incremental"], run["refitted"]) for run in trial.report["runs"]] == [(False, True), (True, False)]
    assert trial.measured["precision"] > 0.97
    assert trial.measured["recall"] > least_recall
    assert len(trial.links) == 1500


def test_match_keys_estimate_most_of_the_matches_that_share_no_key(tmp_path):
    trial = Trial(tmp_path, *invented(2000, noise=2.5), encoding="match_keys")
    estimated, measured = (1 - trial.report[kind]["recall"] for kind in ("estimated", "measured"))
    assert 0.1 < measured / 2 < estimated < 1.2 * measured  # low, since a careless record has several errors


def test_files_with_no_key_in_common_link_nobody(tmp_path):
    rows = invented(500, parties=3)[0]
    assert Trial(tmp_path, rows[:1], rows[1:2], encoding="match_keys").report["persons"] == 2


def test_people_whose_block_is_withheld_keep_their_links(tmp_path):
    rows = invented(500, parties=3)[0]
    trial = Trial(tmp_path, rows, rows[:100], encoding="blocked", options={"k": 10})
    assert trial.measured["recall"] == trial.measured["precision"] == 1
    assert "compared with everyone: 100." in " ".join(trial.report["parties"]["b"]["notes"])


def test_the_keys_show_a_reviewer_which_fields_agree(tmp_path):
    person = {"given_name": "Ilsa", "surname": "Brandreth", "sex": "F", "date_of_birth": "1984-06-19", "zip": "41020"}
    changes = [{}, {"given_name": "Maren"}, {"surname": "Brandrath", "zip": ""}]
    rows = [{"record_id": f"r{number}"} | person | each for number, each in enumerate(changes)]
    schema, records = (
        design("match_keys", USUAL_FIELDS, 1000),
        load_extract(write_rows(tmp_path / "a.csv", rows)).records,
    )
    encoded, matcher = encode_in_order(records, schema, shared_key=b"shared", own_key=b"own")[0], KeyMatcher(schema)
    twin, slip = map(by_column, shown(matcher.compare([encoded[:1], encoded[1:]]), matcher.fields))
    assert [twin[name] for name in ("given_name", "surname", "road")] == ["different", "same", "missing"]
    assert [slip[name] for name in ("surname", "birthday", "postcode")] == ["similar", "same", "missing"]


def test_shards_share_out_the_pairs_and_a_key_that_a_crowd_holds_is_passed_over():
    schema = design("match_keys", USUAL_FIELDS, 1000)
    rows = np.zeros(MOST_SHARING + 11, schema.row_dtype)
    rows["keys"][:, 1] = np.minimum(np.arange(len(rows)), 10) + 1
    pairs = Candidates.merge([KeyMatcher(schema).compare([rows, rows], shard, 3) for shard in range(3)])
    assert (pairs.first.tolist(), (pairs.second - len(rows)).tolist()) == ([*range(10)], [*range(10)])


@pytest.mark.parametrize(
    ("encoding", "options"),
    [
        ("phonetic", {}),
        ("embedding", {"blocking": "sorted_neighbourhood"}),
        ("classic", {"blocking": "canopy"}),
        ("blocked", {"sizes": "noise"}),
    ],
)
def test_a_project_asks_consent_then_links_and_reports(world, encoding, options):
    schemas.change_schema(FIELDS, 1000, encoding=encoding, options=options, by=world.coordinator)
    world.add_reviewer()
    for party in world.set_up(review="single").sign_off().parties:
        party.send_reply()
    with pytest.raises(EncoderError, match=r"The site .*needs your consent"):
        (encoder := world.north.encoder()).confirm(encoder.safety_code)
    run = world.finish()
    assert run.summary["encoding"] == encoding
    assert run.summary["matches"] > 0
    assert signed_in(world.coordinator).get(world.url("report:page", run.pk)).status_code == 200
