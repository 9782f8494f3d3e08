"""The sizes of blocks: suppression, padding and noise."""

from math import exp

import numpy as np
import opendp.prelude as dp
import pytest

from encoding.encoder.blocked.noise import noise, shift
from encoding.encoder.classic.plan import Chance
from encoding.encoder.errors import EncoderError
from encoding.encoder.fields import Field, Part
from encoding.encoder.records import Column, Records
from encoding.encoder.rehearsal import encode_in_order
from encoding.encoder.schema import design

FIELDS = [Field.GIVEN_NAME, Field.SURNAME, Field.SEX, Field.BIRTH_YEAR]
SURNAMES = ["smith"] * 5 + ["jones"] * 2 + ["lee"]


def schema_of(**options):
    return design("blocked", FIELDS, 1000, options=options)


def records_of(surnames):
    columns = {Part.SURNAME: Column.of(surnames), Part.GIVEN_NAME: Column.of(["ann"] * len(surnames))}
    return Records((), np.arange(len(surnames), dtype=np.int32), columns)


def fakes_of(surnames, key=b"key", **options):
    names = np.random.default_rng(0).integers(256, size=(len(surnames), 16), dtype=np.uint8)
    return schema_of(**options).fakes(records_of(surnames), names, key).records


@pytest.mark.parametrize(("sizes", "jones", "lee"), [("pad", 1, 2), ("level", 3, 4)])
def test_padding_brings_blocks_up_to_k_or_to_the_largest(sizes, jones, lee):
    surnames = fakes_of(SURNAMES, block_by="surname", sizes=sizes, k=3).parts[Part.SURNAME]
    assert [*surnames] == ["jones"] * jones + ["lee"] * lee


def test_people_in_small_blocks_are_sent_without_a_block():
    schema = schema_of(block_by="surname", k=3)
    rows, _ = encode_in_order(records_of(SURNAMES), schema, shared_key=b"shared", own_key=b"own")
    assert (rows["blocks"][:, 0] != 0).tolist() == [True] * 5 + [False] * 3
    assert rows["clk"].any(axis=1).all()


def test_every_listed_block_gets_noise_even_if_it_is_empty_and_whoever_is_in_the_file():
    labelling = schema_of().labelling
    one, other, rekeyed = (
        [*labelling.of(fakes_of(surnames, key, sizes="noise"))]
        for surnames, key in ((SURNAMES, b"key"), (["garcia"], b"key"), (SURNAMES, b"another"))
    )
    assert one == other != rekeyed
    assert set(one) == set(labelling.listed)
    assert len(one) / len(labelling.listed) == pytest.approx(shift(1, 1e-9), abs=0.6)


def test_the_shift_is_the_least_that_meets_delta():
    assert (shift(1, 1e-5), shift(1, 4.5e-6), shift(1, 4.48e-6)) == (12, 12, 13)


@pytest.mark.parametrize("epsilon", [0.3, 1.0])
def test_the_noise_is_distributed_as_the_formula_and_opendp_have_it(epsilon):
    dp.enable_features("contrib")
    laplace = dp.m.make_laplace(dp.vector_domain(dp.atom_domain(T=int)), dp.l1_distance(T=int), 1 / epsilon)
    assert laplace.map(1) == pytest.approx(epsilon)
    ours = np.array([noise(epsilon, Chance(b"key"), str(block)) for block in range(4000)])
    theirs, alpha = np.array(laplace([0] * 4000)), exp(-epsilon)
    for value in range(-4, 5):
        assert np.mean(ours == value) == pytest.approx(alpha ** abs(value) * (1 - alpha) / (1 + alpha), abs=0.02)
        assert np.mean(ours <= value) == pytest.approx(np.mean(theirs <= value), abs=0.07)


def test_settings_that_cannot_work_are_refused():
    with pytest.raises(EncoderError, match="listed in advance"):
        schema_of(block_by="surname", sizes="noise")
    with pytest.raises(EncoderError, match="do not allow these blocks"):
        design("blocked", FIELDS[:2], 1000)
    rare = [first + "a" + second for first in "abcdefghijklmnopqrstuvwxyz" for second in "bcdl"]
    with pytest.raises(EncoderError, match="would need 103,896 fake records"):
        fakes_of(rare, block_by="surname", sizes="pad", k=1000)
