"""Runs that follow each other: what they touch, and what becomes of the person ids."""

from contextlib import suppress
from dataclasses import replace
from io import BytesIO
from random import Random

import numpy as np
import pytest

from encoding.encoder.extract import load_extract
from encoding.encoder.increments import UnchangedError
from encoding.encoder.mapping import Mapping
from encoding.encoder.pseudonyms import pseudonyms
from encoding.encoder.rehearsal import agree
from encoding.encoder.schema import design
from encoding.encoder.translation import translate, translate_changes
from linkage.engine import LinkageError, blocking, pairs
from linkage.pipeline import Decision, Outcome
from linkage.rehearsal.unit import Unit
from tests.encoding.encoder.ceremony import read_csv
from tests.linkage.trials import Trial, invented, write_rows

A, B, C = invented(400, parties=3, noise=0, overlap=0.5)
IN_A, IN_B, IN_C = ({row["record_id"]: row for row in rows} for rows in (A, B, C))
SHARED = sorted(IN_A.keys() & IN_B.keys())
ONLY_A, ONLY_B = sorted(IN_A.keys() - IN_B.keys() - IN_C.keys()), sorted(IN_B.keys() - IN_A.keys() - IN_C.keys())
NEWCOMERS = [IN_C[person] for person in sorted(IN_C.keys() - IN_A.keys() - IN_B.keys())]
SCHEMAS = {}  # by encoding, as designing one is slow


def without(rows, *ids):
    return [row for row in rows if row["record_id"] not in ids]


class Project:
    def __init__(self, folder, encoding="salted", repeats=(), **files):
        self.unit, self.repeats = Unit(folder), repeats
        if encoding not in SCHEMAS:
            extracts = [self._read(party, rows) for party, rows in (("a", A), ("b", B))]
            SCHEMAS[encoding] = design(encoding, extracts[0].fields, 1000, records=[each.records for each in extracts])
        self.schema = SCHEMAS[encoding]
        self.custodians = dict(zip(files, agree([*files], self.schema, seed=0), strict=True))
        self.send(**files)

    def _read(self, party, rows):
        path = write_rows(self.unit.folder / f"{party}.csv", rows)
        return load_extract(path, None, Mapping(repeats=party in self.repeats))

    def send(self, whole=False, **files):
        for party, rows in files.items():
            custodian, manifest, path = self.custodians[party], self.unit.manifest(party), self.unit.new_path()
            how = {"number": manifest.header.number + 1} if whole else {"manifest": manifest}
            with suppress(UnchangedError):
                with path.open("wb") as file:
                    custodian.encode(self._read(party, rows).records, file, **how)
                self.unit.accept(path, custodian.received)

    def run(self, *decisions, **options):
        """Returns each record's person id, as its custodian reads it."""
        self.outcome = self.unit.link(decisions, **options)
        self.update = self.outcome.update
        return {(party, row["record_id"]): row["person_id"] for party in self.custodians for row in self.read(party)}

    def read(self, party, how=translate):
        how(self.custodians[party].keys, self.unit.results(party), self.unit.folder / f"{party}.csv", file := BytesIO())
        return read_csv(file.getvalue())

    def record(self, party, record_id):
        return party, pseudonyms(self.custodians[party].keys.pseudonym_key, [record_id]).tobytes()

    def decision(self, first, second, same):
        return Decision(self.record("a", first), self.record("b", second), same)


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path, a=A, b=B)


def changed(before, after):
    return {record for record in before.keys() & after.keys() if before[record] != after[record]}


@pytest.mark.parametrize("encoding", ["salted", "classic"])
def test_added_rows_join_known_people_or_each_other_and_nobody_else_changes(tmp_path, encoding):
    project = Project(tmp_path, encoding, repeats="a", a=A, b=B)
    decision = project.decision(SHARED[0], SHARED[0], False)
    before = project.run(decision)
    known, new = [IN_B[person] for person in ONLY_B[:8]], NEWCOMERS[:6]
    project.send(a=[*A, *known, *new, new[0] | {"record_id": "again"}])
    after = project.run(decision)
    assert len(after) == len(before) + 15
    assert all(after["a", person] == before["b", person] for person in ONLY_B[:8])
    assert after["a", "again"] == after["a", new[0]["record_id"]]
    assert len({after["a", row["record_id"]] for row in new} - {*before.values()}) == 6
    assert not changed(before, after)
    assert after["a", SHARED[0]] != after["b", SHARED[0]]
    assert (project.update["incremental"], project.update["refitted"], project.update["fresh_rows"]) == (
        True,
        False,
        14,
    )
    assert encoding == "classic" or project.update["affected_rows"] < 60


def test_increments_find_the_pairs_and_persons_of_a_full_run_on_the_same_uploads(tmp_path, monkeypatch):
    monkeypatch.setattr(blocking, "PART_ROWS", 64)
    monkeypatch.setattr(blocking, "BLOCK_ENTRIES", 10_000)
    random, files = Random(0), {"a": A[:380], "b": B[:380], "c": C[:380]}
    project = Project(tmp_path, **files)
    project.run()
    for month in range(3):
        for party, rows in zip(files, (A, B, C), strict=True):
            held = files[party] = [*random.sample(files[party], len(files[party]) - 2), *rows[380 + month : 400 : 5]]
            held[0] = held[0] | {"surname": f"Quill{'abc'[month]}"}
        project.send(**files)
        project.run()
        assert project.update["incremental"]
        if month == 1:
            project.unit.erase()
    stepwise, whole = project.outcome.linkage, project.unit.link(full=True).linkage
    assert all(
        np.array_equal(stepwise.candidates.columns[name], each) for name, each in whole.candidates.columns.items()
    )
    assert np.array_equal(stepwise.persons, whole.persons)


def test_a_correction_merges_or_splits_and_only_the_corrected_record_changes_its_id(project):
    before, (joins, leaves) = project.run(), (ONLY_A[0], SHARED[0])
    corrected = [IN_B[ONLY_B[0]] | {"record_id": joins}, NEWCOMERS[0] | {"record_id": leaves}]
    project.send(a=[*without(A, joins, leaves), *corrected])
    after = project.run()
    assert changed(before, after) == {("a", joins), ("a", leaves)}
    assert after["a", joins] == before["b", ONLY_B[0]]
    assert after["a", leaves] not in before.values()
    assert (project.update["merged"], project.update["split"], project.update["moved"]) == (1, 1, 0)

    history = [
        {"record_id": each, "run": "2", "old_person_id": before["a", each], "new_person_id": after["a", each]}
        for each in (joins, leaves)
    ]
    assert sorted(map(str, project.read("a", translate_changes))) == sorted(map(str, history))
    assert project.read("b", translate_changes) == []
    assert {*project.read("a")[0]} == {"record_id", "person_id"}
    project.run(show_links=True)  # a custodian that missed a run still gets its changes
    kinds = {row["record_id"]: row["change"] for row in project.read("a", translate_changes)}
    assert kinds == {joins: "merged", leaves: "split"}


def test_a_better_partner_takes_a_record_from_an_earlier_mistake(tmp_path):
    person, twin = SHARED[0], IN_B[SHARED[0]] | {"record_id": "twin", "given_name": ""}
    project = Project(tmp_path, a=A, b=[*without(B, person), twin])
    before = project.run()
    assert before["a", person] == before["b", "twin"]
    project.send(b=[*B, twin | {"given_name": "Ottoline"}])
    after = project.run()
    assert before["a", person] == after["a", person] == after["b", person] != after["b", "twin"]


def test_a_withdrawn_record_leaves_no_trace_and_its_partner_sees_no_change(tmp_path):
    project = Project(tmp_path, a=[*without(A, SHARED[0]), IN_A[SHARED[0]] | {"surname": "Quillon"}], b=B)
    decision = project.decision(SHARED[0], SHARED[0], True)
    before, (_, name) = project.run(decision), decision.first
    holding = project.unit.holding("a")
    row = holding.read(np.flatnonzero(holding.pseudonyms == name))[0]
    traces = [name, *(clk.tobytes() for clk in row["clks"])]

    def found():
        stored = b"".join(path.read_bytes() for path in project.unit.folder.iterdir() if path.name != "manifest")
        return [trace in stored for trace in traces]

    assert all(found())
    project.send(a=without(A, SHARED[0]))
    after = project.run(decision)
    project.unit.erase()
    assert not any(found())
    assert not changed(before, after)
    assert [*after.values()].count(after["b", SHARED[0]]) == 1
    assert not project.outcome.contradictions


def test_withdrawing_a_record_and_sending_it_again_does_not_show_whether_it_links(project):
    before = project.run()
    project.send(a=without(A, SHARED[0], ONLY_A[0]))
    project.run()
    project.send(a=A)
    assert project.run() == before


def test_ids_outlive_a_whole_upload_and_a_new_secret(project):
    before = project.run()
    project.send(whole=True, a=A[::-1])
    assert project.run() == before
    assert not project.update["incremental"]
    schema = replace(project.schema, population=2000)
    project.custodians = dict(zip("ab", agree(["a", "b"], schema, seed=0), strict=True))
    project.send(whole=True, a=without(A, *SHARED[:9]), b=B)
    assert not changed(before, project.run())


def test_decisions_bind_without_a_new_comparison_and_can_be_undone(project):
    before, (one, other), (lone_a, lone_b) = project.run(), SHARED[:2], (ONLY_A[0], ONLY_B[0])
    clash = project.decision(lone_a, other, True)
    after = project.run(
        project.decision(one, one, False), project.decision(lone_a, lone_b, True), clash, show_links=True
    )
    assert after["a", one] != after["b", one]
    assert after["a", lone_a] == after["b", lone_b]
    assert project.outcome.contradictions == [clash]
    assert not project.update["refitted"]
    assert project.update["affected_rows"] < 20
    flags = {row["record_id"]: (row["linked"], row["reviewed"]) for row in project.read("a")}
    assert [flags[each] for each in (lone_a, other, one)] == [("yes", "yes"), ("yes", "no"), ("no", "no")]
    undone = project.run()
    assert undone["a", one] == undone["b", one]
    assert undone["a", lone_a] != undone["b", lone_b]
    assert len({*undone.values()}) == len({*before.values()})


def test_the_model_is_fitted_again_after_enough_rows_or_decisions(project):
    project.run()
    refits = []
    for added in (25, 50):
        project.send(a=[*A, *NEWCOMERS[:added]])
        refits.append(project.unit.link().update["refitted"])
    decisions = [project.decision(person, person, True) for person in SHARED[:20]]
    refits += [project.unit.link(decisions[:count]).update["refitted"] for count in (10, 20, 20)]
    assert refits == [False, True, False, True, False]


def test_a_new_rule_for_doubtful_pairs_applies_to_all_of_them(project):
    linkage = project.unit.link().linkage
    strict = project.unit.link(doubtful=1 - 1e-10)
    assert linkage.linked.any()
    assert strict.update["incremental"]
    assert not strict.linkage.linked.any()


def test_one_file_alone_is_deduplicated_and_a_person_with_500_admissions_keeps_one_id(tmp_path):
    visits = [A[0] | {"record_id": f"visit {number}"} for number in range(500)]
    project = Project(tmp_path, a=[*A[1:], *visits[:450]])
    before = project.run()
    project.send(a=[*A[1:], *visits[60:]])
    after = project.run()
    assert {after["a", row["record_id"]] for row in visits[60:]} == {before["a", "visit 0"]}
    assert len({*after.values()}) > 0.98 * len(A)


def test_a_person_with_500_admissions_links_to_a_register(tmp_path):
    visits = [IN_A[SHARED[0]] | {"record_id": str(n), "postcode": "" if n % 7 == 0 else "4102"} for n in range(500)]
    ids = Project(tmp_path, repeats="a", a=[*without(A, SHARED[0]), *visits], b=B).run()
    assert {ids["a", row["record_id"]] for row in visits} == {ids["b", SHARED[0]]}


def test_thirty_parties_with_different_fields_link_in_increments(tmp_path):
    lacks = [(), ("street",), ("street", "town", "postcode"), ("sex", "postcode"), ("birth_date",)]
    files = [
        [{column: cell for column, cell in row.items() if column not in lacks[party % 5]} for row in rows]
        for party, rows in enumerate(whole[half::2] for whole in invented(100, parties=15) for half in (0, 1))
    ]
    trial = Trial(tmp_path, *files, increments=1)
    assert [run["incremental"] for run in trial.report["runs"]] == [False, True]
    assert trial.measured["f1"] > 0.95


def test_too_many_pairs_stop_a_run_with_the_limit_and_leave_the_last_outcome(project, monkeypatch):
    before = project.run()
    monkeypatch.setattr(pairs, "MOST_CANDIDATES", len(project.outcome.linkage.candidates))
    project.send(a=[*A, IN_B[ONLY_B[0]]])
    for full in (False, True):
        with pytest.raises(LinkageError, match=f"the limit is {pairs.MOST_CANDIDATES}"):
            project.run(full=full)
    monkeypatch.undo()
    assert not changed(before, project.run())


def test_a_damaged_outcome_is_refused(project, tmp_path):
    project.run()
    for keep in (0, 8, 12, -3):
        (tmp_path / "damaged").write_bytes((tmp_path / "1.outcome").read_bytes()[:keep])
        with pytest.raises(LinkageError, match="damaged"):
            Outcome.open(tmp_path / "damaged")
