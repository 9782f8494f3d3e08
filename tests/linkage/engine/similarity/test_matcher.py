"""Classic filters of invented people, linked with no threshold given."""

from dataclasses import dataclass

import numpy as np
import pytest

from encoding.encoder.classic.base import FilterSchema
from linkage.engine.pairs import Candidates
from linkage.engine.similarity import matcher as module
from linkage.engine.similarity.matcher import FilterMatcher
from tests.linkage.trials import Trial, invented

HARDENINGS = [{"structure": "field"}, {"balancing": "rows"}, {"balancing": "double"}, {"xor_folds": 1}, {"blip": 0.05}]


def classic(folder, *files, **more):
    return Trial(folder, *files, encoding="classic", **more)


@pytest.mark.parametrize("options", [{}, *HARDENINGS, {"blocking": "canopy"}], ids=str)
def test_links_are_good_and_their_quality_is_known_whatever_shifts_the_scores(tmp_path, options):
    trial = classic(tmp_path, *invented(800), options=options)
    assert trial.measured["f1"] > 0.95
    assert trial.report["estimated"]["precision"] == pytest.approx(trial.measured["precision"], abs=0.03)
    assert trial.report["estimated"]["recall"] == pytest.approx(trial.measured["recall"], abs=0.05)


def test_three_files_are_linked(tmp_path):
    assert classic(tmp_path, *invented((500, 400, 300))).measured["f1"] > 0.95


def test_files_with_nobody_in_common_get_hardly_a_link(tmp_path):
    assert classic(tmp_path, *invented(800, overlap=0)).measured["false_links"] <= 3


@pytest.mark.parametrize("rows", [1, 6])
def test_a_file_is_linked_to_its_own_copy_however_small(tmp_path, rows):
    people = invented(800)[0][:rows]
    measured = classic(tmp_path, people, people).measured
    assert (measured["false_links"], measured["missed_links"]) == (0, 0)


def test_increments_link_as_well_as_one_run(tmp_path):
    whole, fed = (classic(tmp_path / str(n), *invented(800), increments=n).measured["f1"] for n in (0, 3))
    assert fed > whole - 0.01


@dataclass(frozen=True)
class Bare:
    """All that the matcher reads of a schema."""

    block_keys: int = 0
    bits, words, blocking, mirrored, field_words = 256, 4, "auto", False, {}
    row_dtype = FilterSchema.row_dtype


def random_files(schema, *sizes):
    files = [np.zeros(size, schema.row_dtype) for size in sizes]
    for seed, rows in enumerate(files):
        rows["clk"] = np.random.default_rng(seed).integers(2**64, size=(len(rows), 4), dtype=np.uint64)
    return files


def test_any_number_of_shards_gives_the_same_candidates(monkeypatch):
    matcher, files = FilterMatcher(Bare()), random_files(Bare(), 700, 300, 600)
    whole = matcher.compare(files)
    monkeypatch.setattr(module, "SHARD_ROWS", 256)
    shards = matcher.shard_count(files)
    parts = Candidates.merge([matcher.compare(files, shard, shards) for shard in range(shards)])
    assert shards > 3
    assert np.array_equal(parts.keys, whole.keys) and np.array_equal(parts.scores, whole.scores)


def test_a_few_fresh_rows_score_as_they_would_in_a_whole_run():
    matcher, (large, small) = FilterMatcher(Bare()), random_files(Bare(), 2000, 20)
    large["clk"][0, :3] = small["clk"][0, :3]
    whole, fresh = matcher.compare([large, small]), matcher.compare([large[:1], small], among=[large, small])
    assert fresh.scores.max() == whole.scores.max() > 0.5


def test_empty_filters_are_never_candidates():
    matcher, files = FilterMatcher(Bare()), random_files(Bare(), 3, 3)
    files[0]["clk"][1:] = files[1]["clk"][:2] = 0
    assert matcher.compare(files).keys.tolist() == [5]
    files[0]["clk"] = 0
    assert not len(matcher.compare(files))


def test_uploaded_block_keys_decide_what_is_compared():
    schema = Bare(block_keys=2)
    files = random_files(schema, 3, 3)
    files[0]["blocks"], files[1]["blocks"] = [[7, 8], [0, 0], [9, 0]], [[0, 0], [8, 7], [1, 2]]
    assert FilterMatcher(schema).compare(files).keys.tolist() == [4]
