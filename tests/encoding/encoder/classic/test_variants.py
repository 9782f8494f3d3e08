"""The variants, against values worked out apart from this code with a reference hash in place of SHAKE-256."""

import hmac
from dataclasses import replace

import numpy as np
import pytest

from encoding.encoder.classic import bloom
from encoding.encoder.classic.features import Feature, bigrams
from encoding.encoder.classic.filters import Filters
from encoding.encoder.classic.plan import Chance, Plan, apportion
from encoding.encoder.classic.variants import balancing, blip, dates, folding, geography, numbers, rehashing, structure
from encoding.encoder.fields import Part
from encoding.encoder.records import Column, Records

KEY = b"test-key"
FIRST, LAST = (Feature(n, (part,), bigrams, 1, 7) for n, part in (("first", Part.GIVEN_NAME), ("last", Part.SURNAME)))
PAIR = {Part.GIVEN_NAME: ["john", "jon"], Part.SURNAME: ["smith", "smyth"]}
STRANGERS = {Part.GIVEN_NAME: ["john", "mary"], Part.SURNAME: ["smith", "garcia"]}


class Reference(Chance):
    def numbers(self, count, name):
        return b"".join(hmac.digest(KEY, f"{name}\x1f{at}".encode(), "sha256")[7::-1] for at in range(count))


CLK = Plan((FIRST, LAST), 1000, Reference(b""), Chance(b"own"), per_token=10)


def names(count):
    return np.arange(16 * count, dtype=">u2").view(np.uint8).reshape(count, -1)[:, -16:]


def filters(plan, columns):
    rows = len(next(iter(columns.values())))
    records = Records((), np.arange(rows), {part: Column.of(cells) for part, cells in columns.items()})
    return np.unpackbits(Filters(plan, records).of(np.arange(rows), names(rows)), axis=1, count=plan.bits)


def counts(plan, columns):
    a, b = filters(plan, columns)
    return a.sum(), b.sum(), (a & b).sum()


def dice(plan, columns):
    a, b, both = counts(plan, columns)
    return 2 * both / (a + b)


def stepped(change, rows, *options):
    bits = np.array([[*map(int, row)] for row in rows], np.uint8)
    for step in change(replace(CLK, length=bits.shape[1]), *options).steps:
        bits = step(bits, names(len(bits)))
    return bits


def token_dice(a, b):
    return 2 * len({*a} & {*b}) / (len(a) + len(b))


def test_random_hashing_draws_each_position_afresh():
    assert CLK.hashing(CLK.shared, "last", ["\x1fsm"], [3], 1000).tolist() == [805, 26, 721]


def test_double_hashing_takes_equal_steps():
    assert bloom.double_hash((KEY, KEY), b"sm", 3, 1000) == [769, 409, 49]


def test_one_fields_filter():
    assert counts(replace(CLK, features=(LAST,)), PAIR) == (57, 57, 38)


def test_a_clk_is_the_or_of_its_fields():
    assert counts(CLK, PAIR) == (102, 94, 66)


def test_a_record_level_filter_samples_its_fields():
    assert structure.half_full_length(20 * 7) == 203
    assert apportion(1000, [6.492 + 3.307, 3.248 + 4.170, 4.000 + 2.248]) == [418, 316, 266]
    plan = structure.sampled(structure.side_by_side(CLK, [100, 100], [70, 70]), [400, 600])
    assert counts(plan, PAIR) == (432, 396, 313)


def test_another_salt_leaves_only_chance_agreement():
    columns = {Part.SURNAME: ["smith", "smith"], Part.BIRTH_YEAR: ["1980", "1981"]}
    assert counts(replace(CLK, features=(LAST,), salt=(Part.BIRTH_YEAR,)), columns) == (58, 59, 6)


def test_folding():
    assert stepped(folding.change, ["11000101"], 1).tolist() == [[1, 0, 0, 1]]
    assert counts(folding.change(CLK, 1), PAIR) == (90, 86, 57)


def test_balancing():
    assert stepped(balancing.change, ["1101"], "rows").tolist() == [[1, 1, 0, 0, 1, 0, 0, 1]]
    balanced = balancing.change(CLK, "rows")
    assert (dice(balanced, PAIR), dice(balanced, STRANGERS)) == pytest.approx((0.936, 0.816))


def test_double_balancing_sends_a_row_or_its_complement_so_that_columns_are_even():
    rows = ["1101" * 8, "1000" * 8, "1100" * 8] * 200
    once, twice = (stepped(balancing.change, rows, kind) for kind in ("rows", "double"))
    assert {*(once ^ twice).sum(axis=1).tolist()} == {0, 64}
    assert {*twice.sum(axis=1).tolist()} == {32}
    assert np.ptp(once.mean(axis=0)) == 1
    assert np.ptp(twice.mean(axis=0)) < 0.2


def test_rehashing():
    assert np.flatnonzero(stepped(rehashing.change, ["11000101"], 4, 2, 2, 16)).tolist() == [0, 4, 5, 14]
    rehashed = rehashing.change(CLK, 8, 8, 3)
    assert counts(rehashed, PAIR) == (309, 314, 197)
    assert dice(rehashed, STRANGERS) == pytest.approx(0.369, abs=5e-4)


def test_blip_flips_half_its_share_and_knows_its_epsilon():
    assert [blip.epsilon(0.02, bits) for bits in (1, 20, 400)] == pytest.approx([4.595, 91.9, 1838], rel=1e-4)
    assert stepped(blip.change, ["1" * 100 + "0" * 900] * 500, 0.02).sum(axis=1).mean() == pytest.approx(108, abs=0.5)


def test_numbers_dates_and_places_share_tokens_with_their_neighbours():
    assert token_dice(numbers.around(21, 2), numbers.around(23, 2)) == 0.6
    assert token_dice(dates.days_around("1999 12 31", 3), dates.days_around("2000 01 01", 3)) == 6 / 7
    assert [geography.cell_of(*at, 1, 23.7) for at in ((23.81, 90.41), (23.82, 90.43))] == [(9205, 2647), (9207, 2648)]
    assert token_dice(*(geography.cells_around(at, 1, 2, 23.7) for at in ("23.81 90.41", "23,82 90,43"))) == 0.48
    assert not any(geography.cells_around(at, 1, 2, 0) for at in ("0 0", "91 5", "nan 5", "north 5"))
