import numpy as np
import pytest

from benchmarks import accuracy, increments, scale, speed
from benchmarks.sets import DataSet
from linkage.synthetic import write_set


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("benchmarks") / "invented"
    write_set(folder, rows=600, overlap=1)
    return DataSet(folder)


def last_row(capsys):
    return capsys.readouterr().out.splitlines()[-1].strip("| ").split(" | ")


def test_the_accuracy_table_scores_a_set_against_its_truth(data, capsys):
    accuracy.whole_sets([data], seeds=1)
    name, records, _, _, f1, *_ = last_row(capsys)
    assert (name, records) == ("invented", "1,200")
    assert float(f1) > 0.95


def test_a_draw_counts_only_its_own_true_pairs(data):
    real, false, missed = accuracy.small_file(data, 50, seed=0)
    assert real == 50
    assert false + missed < 5


def test_a_peers_record_keeps_only_its_best_partner(data, tmp_path):
    persons = data.true_persons(data.files)
    right = [(first, persons.index(persons[first], 600)) for first in range(600)]
    np.savetxt(tmp_path / "pairs", [*right, (0, right[1][1])], "%d", ",")
    assert speed.score_pairs(data, tmp_path / "pairs") == 1


def test_the_scale_table_has_the_same_links_on_two_workers_as_on_one(data, capsys):
    scale.measure([data])
    records, workers, _, _, _, gigabytes, added, _, _, same = last_row(capsys)
    assert (records, workers, added, same) == ("1,194", "2", "6", "yes")
    assert float(gigabytes) > 0


def test_the_increments_table_scores_both_ways_of_feeding_a_set(data, capsys):
    increments.compare([data], 1)
    assert min(map(float, last_row(capsys)[1:3])) > 0.95
