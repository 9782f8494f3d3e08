from benchmarks import comparison
from benchmarks.sets import DataSet
from linkage.synthetic import write_set
from tests import peers


def test_the_tables_count_true_pairs_and_time_a_peer(tmp_path, capsys):
    write_set(tmp_path, rows=2000)
    data = DataSet(tmp_path)
    left, right = comparison.encoded(data)
    comparison.with_blockings(left, right, data.true_persons(data.files), 0.75, ["exact", "keys"])
    comparison.beside_peers(left, right, 0.75, {"anonlink": peers.program("python")})
    rows = {
        cells[0]: cells[-1] for line in capsys.readouterr().out.splitlines() if (cells := line.strip("| ").split(" | "))
    }
    assert (rows["exact"], rows["keys"]) == ("100.000%", "0.000%")
    assert float(rows["anonlink"]) > 0
