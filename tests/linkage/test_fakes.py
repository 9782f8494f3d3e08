"""Fake records, from the encoder through the linkage unit and back."""

from dataclasses import replace
from io import BytesIO

import numpy as np
import pytest

from encoding.encoder.errors import EncoderError
from encoding.encoder.extract import load_extract
from encoding.encoder.fakes import are_fake, fakes_key
from encoding.encoder.increments import ConsentError, UnchangedError
from encoding.encoder.rehearsal import agree
from encoding.encoder.repeats import find_persons
from encoding.encoder.schema import design
from encoding.encoder.translation import translate
from encoding.encoder.upload_file import open_upload
from linkage.rehearsal.unit import Unit
from linkage.synthetic import USUAL_FIELDS
from tests.linkage.trials import invented, write_rows


class Padded:
    def __init__(self, folder, **options):
        self.unit, self.schema = Unit(folder), design("blocked", USUAL_FIELDS, 1000, options=options)
        self.custodians = agree(["a", "b"], self.schema, seed=1)
        self.files = [write_rows(folder / f"{name}.csv", rows) for name, rows in zip("ab", invented(600), strict=True)]
        self.records = [load_extract(file).records for file in self.files]

    def send(self, records, party=0):
        custodian, path = self.custodians[party], self.unit.new_path()
        with path.open("wb") as file:
            self.receipt = custodian.encode(records, file, manifest=self.unit.manifest(custodian.keys.custodian))
        self.unit.accept(path, custodian.received)
        return open_upload(path)

    def are_fake(self, names, party=0):
        return are_fake(fakes_key(self.custodians[party].keys.pseudonym_key), names)


@pytest.fixture
def noisy(tmp_path):
    return Padded(tmp_path, sizes="noise")


def test_one_file_always_gives_the_same_upload_in_any_order(noisy):
    records, uploads = noisy.records[0], [BytesIO(), BytesIO()]
    for order, sink in zip((np.arange(600), np.arange(600)[::-1]), uploads, strict=True):
        noisy.custodians[0].encode(records.take(order), sink)
    assert uploads[0].getvalue() == uploads[1].getvalue()


def test_fakes_look_like_records_and_only_their_custodian_knows_them(noisy):
    upload = noisy.send(noisy.records[0])
    fake, bits = noisy.are_fake(upload.pseudonyms), np.bitwise_count(upload.rows["clk"]).sum(axis=1)
    assert fake.sum() == noisy.receipt.fakes == upload.header.records - 600 > 1000
    assert not noisy.are_fake(upload.pseudonyms, party=1).any()
    assert np.median(bits[fake]) == pytest.approx(np.median(bits[~fake]), rel=0.02)
    assert len(np.unique(upload.rows["clk"], axis=0)) == len(np.unique(upload.tables["digests"].read())) == len(fake)


def test_fakes_do_not_let_more_people_in_than_the_population(noisy):
    records = noisy.records[0].take(np.arange(1001) % 600)
    with pytest.raises(EncoderError, match="has 1,001 records"):
        noisy.send(replace(records, ids=[*map(str, range(1001))]))


@pytest.mark.parametrize("with_repeats", [False, True])
def test_an_update_keeps_every_block_at_k_and_never_changes_or_withdraws_a_fake(tmp_path, with_repeats):
    padded = Padded(tmp_path, block_by="surname", sizes="pad", k=4)
    stages = [padded.records[0].take(np.arange(*span)) for span in ((500,), (20, 600))]
    if with_repeats:
        stages = [replace(each, persons=find_persons(each)) for each in stages]
    first, update = map(padded.send, stages)
    assert padded.are_fake(first.pseudonyms).any()
    assert not padded.are_fake(np.append(update.dropped, np.intersect1d(first.pseudonyms, update.pseudonyms))).any()
    assert (update.header.increment.changes.corrected, len(update.dropped)) == (0, 20)
    holding = padded.unit.holding("a")
    held = holding.read(np.arange(len(holding)))["blocks"][:, 0]
    blocks, sizes = np.unique(held[held != 0], return_counts=True)
    assert padded.are_fake(holding.pseudonyms[np.isin(held, blocks[sizes < 4])]).all()  # their people have left
    with pytest.raises(UnchangedError):
        padded.send(stages[1])


def test_fakes_do_not_hide_a_file_that_was_cut_short(noisy):
    noisy.send(noisy.records[0])
    with pytest.raises(ConsentError, match="lacks 150 of the 600"):
        noisy.send(noisy.records[0].take(np.arange(450)))


@pytest.mark.parametrize("show_links", [False, True])
def test_results_leave_the_fakes_out_and_say_what_is_known_of_their_links(noisy, show_links):
    uploads = [noisy.send(noisy.records[party], party) for party in (1, 0)]
    outcome, sink = noisy.unit.link(show_links=show_links), BytesIO()
    summary = " ".join(translate(noisy.custodians[0].keys, noisy.unit.results("a"), noisy.files[0], sink).summary())
    assert len(sink.getvalue().splitlines()) == 1 + 600
    assert "no longer in this file" not in summary
    own = outcome.rows_of("a", uploads[1].pseudonyms[noisy.are_fake(uploads[1].pseudonyms)])
    linked = int((np.bincount(outcome.linkage.persons)[outcome.linkage.persons[own]] > 1).sum())
    assert linked <= 3
    assert (f"Linked by mistake: {linked}." if show_links else "does not show whether any was linked") in summary
