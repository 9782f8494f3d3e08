from random import Random

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from encoding.encoder.classic import bloom
from encoding.encoder.classic.tokens import Grams, cut
from encoding.encoder.records import Column

TEXTS = st.lists(st.text("ab é李😀\0", max_size=9), min_size=1, max_size=12)
GRAMS = st.builds(Grams, st.integers(1, 5), st.sampled_from(" _"), st.booleans())


@given(GRAMS, TEXTS.filter(all))
def test_cutting_in_bulk_gives_each_values_own_tokens(grams, values):
    distinct, numbers, lengths = cut(grams, values)
    assert [distinct[number] for number in numbers] == [token for value in values for token in grams(value)]
    assert lengths.tolist() == [len(grams(value)) for value in values]
    assert len({*distinct}) == len(distinct)


@given(GRAMS | st.just(str.split), TEXTS, st.integers(1, 3000), st.integers(1, 60), st.booleans())
def test_filters_in_bulk_are_those_made_one_bit_at_a_time(tokens, cells, bits, marks, per_token):
    def positions(token, count):
        return Random(token).choices(range(bits), k=count)

    expected = np.zeros((len(cells), bits), np.uint8)
    for row, cell in zip(expected, cells, strict=True):
        own = tokens(cell) if cell else []
        for at, token in enumerate(own):
            row[positions(token, marks if per_token else marks // len(own) + (at < marks % len(own)))] = 1
    marker = bloom.Marker(tokens, bloom.one_by_one(positions), marks, per_token)
    made = bloom.overlaid([(marker, Column.of(cells))], np.arange(len(cells)), bits)
    assert np.array_equal(made, np.packbits(expected, axis=1))


def test_values_with_too_many_tokens_for_one_batch_get_the_same_filters(monkeypatch):
    marker = bloom.Marker(Grams(2, " "), bloom.one_by_one(lambda token, count: [ord(token[1])] * count), 1, True)
    values = [f"value {number}" for number in range(50)]
    whole = marker.filters(values, 128)
    monkeypatch.setattr(bloom, "_MOST_TOKENS", 40)
    assert np.array_equal(marker.filters(values, 128), whole)
