"""Sealing columns and joining them, away from the site."""

import numpy as np
import pandas as pd
import pytest
from django.core.management import CommandError, call_command

from encoding.encoder import sealed_file
from encoding.encoder.cli import main
from encoding.encoder.errors import EncoderError
from encoding.encoder.keyfile import KeyFile
from encoding.encoder.mapping import Mapping, Target
from encoding.encoder.release.content import open_content, prepare
from encoding.encoder.release.files import LinkTable, RecordList
from linkage.release.joining import join
from linkage.release.rehearsal import rehearse_release
from tests.encoding.encoder.ceremony import PASSPHRASE
from tests.linkage.release.parties import read_rows, write_rows


def with_columns(party, name, dialect=None, **columns):
    rows = read_rows(party.file)
    rows = [row | {column: make(at, row) for column, make in columns.items()} for at, row in enumerate(rows)]
    party.file = write_rows(party.file.with_name(name), rows, **dialect or {})


def test_identifiers_and_record_ids_are_refused(study):
    study.release()
    north = study.world.north
    with_columns(north, "wide.csv", email=lambda at, _: f"p{at}@example.org", spare=lambda _, row: row["record_id"])
    listed = RecordList.read(study.record_list(north))
    saved = Mapping({"given_name": Target.GIVEN_NAME, "remark": Target.TEXT}, "record_id")
    for column, mapping, why in (
        ("surname", Mapping(), "mapped as an identifier"),
        ("sex", Mapping(), "mapped as an identifier"),
        ("record_id", Mapping(), "the record id"),
        ("spare", saved, "record id"),
        ("remark", saved, "mapped as an identifier"),
        ("email", saved, "an identifier: Email"),
        ("cost", Mapping(), 'no column "cost"'),
    ):
        with pytest.raises(EncoderError, match=why):
            prepare(north.keys, listed, north.file, [column], mapping)
    with pytest.raises(EncoderError, match="another project or custodian"):
        prepare(study.world.south.keys, listed, north.file, ["remark"], Mapping())
    with pytest.raises(EncoderError, match="No record id in this data file"):
        prepare(north.keys, listed, study.world.south.file, ["remark"], Mapping())


def test_the_analyst_can_read_only_linked_rows(study, monkeypatch):
    monkeypatch.setattr(sealed_file, "CHUNK_BYTES", 256)  # so that rows straddle chunks
    study.release()
    (table, _), north = LinkTable.read(study.table()), study.world.north
    links, records = table.links[table.links["source"] == 0], RecordList.read(study.record_list(north)).records
    assert set(links["key"].tolist()) == set(records["key"][links["place"]].tolist()) < set(records["key"].tolist())
    assert not any(name in study.table().read_bytes() for name in records["pseudonym"].tolist())
    bodies = []
    for _ in range(2):
        with study.seal(north).open("rb") as file:
            address = sealed_file.address_of(file)
            bodies.append(b"".join(sealed_file.open_sealed(file, address, study.keys)).partition(b"\n")[2])
            assert all(row[0].startswith("confided") for row in open_content(file, address, study.keys, links)[1])
    assert b"confided" not in bodies[0]
    assert np.equal(*(np.frombuffer(body, np.uint8) for body in bodies)).mean() < 0.02


def test_values_keep_their_meaning_in_every_format(study, tmp_path):
    study.release()
    north, south = study.world.parties
    texts = ["=cmd|' /C calc'!A0", 'Zoë said "no",\nthen left', "", "NA"]
    columns = {"cost": ["-1,5", "NA", "2", ""], "ward": ["007", "12"], "said": texts, "block": ["1E50", "3"]}
    makers = {name: lambda at, _, cells=cells: cells[at % len(cells)] for name, cells in columns.items()}
    with_columns(north, "german.csv", {"delimiter": ";"}, **makers)
    joined = study.join(sealed=[study.seal(north, columns=[*columns]), study.seal(south)])
    table = joined.table
    assert set(table["cost"].dropna()) == {-1.5, 2}
    assert (set(table["ward"]), set(table["North.block"])) == ({"007", "12"}, {"1E50", "3"})
    assert set(table["said"].fillna("")) == set(texts)

    joined.write(tmp_path / "joined.parquet"), joined.write(tmp_path / "joined.csv")
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "joined.parquet"), table)
    rows = read_rows(tmp_path / "joined.csv")
    assert {row["said"] for row in rows} == {f"'{texts[0]}", *texts[1:]}
    assert {row["cost"] for row in rows} == {"-1.5", "2.0", ""}


def test_the_commands_need_the_code_and_the_budget_and_whole_files(study, tmp_path, monkeypatch, capsys):
    study.release()
    north, key, out = study.world.north, tmp_path / "north.key", tmp_path / "north.out"
    key.write_bytes(KeyFile.lock(north.keys, PASSPHRASE).to_bytes())
    monkeypatch.setenv("VEILMATCH_PASSPHRASE", PASSPHRASE)
    seal = [*map(str, ["seal", north.file, "--list", study.record_list(north), "--key", key, "--out", out])]
    for more, error in (
        ([], "Phone them"),
        (["--code", "abandon " * 8], "not the safety code"),
        (["--code", study.keys.card.safety_code], "--approve 2.0:1e-08"),
        (["--approve", "1:1e-8"], "not approved"),
    ):
        assert main([*seal, "--columns", "remark", *more]) == 1
        assert error in capsys.readouterr().err and not out.exists()
    assert main([*seal, "--columns", "remark", "--approve", "2:1e-8"]) == 0
    assert "confided" not in capsys.readouterr().out

    south, csv = study.seal(study.world.south), tmp_path / "joined.csv"
    (cut := tmp_path / "cut.sealed").write_bytes(south.read_bytes()[:-1])
    for files, target, error in (
        ([out], csv, "at least two custodians"),
        ([out, out], csv, "at least two custodians"),
        ([out, cut], csv, "cut.sealed: This sealed file is cut off"),
        ([out, north.file], csv, "not a Veilmatch sealed file"),
        ([out, tmp_path / "absent"], csv, "No such file"),
        ([out, south], tmp_path / "joined.xlsx", "must end in"),
    ):
        with pytest.raises(CommandError, match=error):
            call_command("join", study.table(), *files, key=study.key, out=target)
    assert not csv.exists()
    call_command("join", study.table(), out, south, key=study.key, out=csv)
    assert len(read_rows(csv)) == study.run.summary["links"]


def test_persons_of_three_files_and_of_repeated_records_have_probabilities(people_files, tmp_path):
    truth = {
        (row["party"], row["record_id"]): row["entity_id"] for row in read_rows(people_files[0].with_name("truth.csv"))
    }
    files = []
    for path in people_files:
        rows = [row | {f"remark_{path.stem}": f"of {truth[path.stem, row['record_id']]}"} for row in read_rows(path)]
        again = [row | {"record_id": row["record_id"] + "x"} for row in rows] if path.stem == "a" else []
        files.append(write_rows(tmp_path / path.name, rows + again))
    rehearse_release({path: [f"remark_{path.stem}"] for path in files}, tmp_path, PASSPHRASE, epsilon=1, delta=1e-8)

    def joined(parties):
        sealed = [tmp_path / f"{party}.sealed" for party in parties]
        return join(tmp_path / "release.links", sealed, tmp_path / "analyst.key", PASSPHRASE)

    table, blocks = (whole := joined("abc")).table, whole.blocks
    remarks, own = table.filter(like="remark"), table.filter(like=": link_probability")
    assert set(remarks.count(axis=1)) == {2, 3}
    assert (remarks.nunique(axis=1) == 1).mean() > 0.95
    assert table[table["remark_a"].notna()].groupby("person_id").size().min() == 2
    assert (own.notna().to_numpy() == remarks.notna().to_numpy()).all()
    assert (table["link_probability"] <= own.min(axis=1)).all() and table["link_probability"].mean() > 0.9
    persons = table.drop_duplicates("person_id").groupby("block")["link_probability"]
    assert persons.size().to_dict() == blocks["persons"].to_dict()
    assert persons.mean().to_dict() == pytest.approx(blocks["link_rate"].to_dict(), abs=1e-4)
    assert len(joined("bc").table) == len(table.dropna(subset=["remark_b", "remark_c"]).drop_duplicates("person_id"))
