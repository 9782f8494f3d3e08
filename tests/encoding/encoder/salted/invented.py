"""Cleaned records written out in full or drawn at random, and their encodings."""

import numpy as np
from hypothesis import strategies as st

from encoding.encoder.fields import Field, Part
from encoding.encoder.records import Column, Records
from encoding.encoder.rehearsal import encode_in_order
from encoding.encoder.salted.schema import design_schema

SCHEMA = design_schema([Field.GIVEN_NAME, Field.SURNAME, Field.BIRTH_DATE, Field.POSTCODE, Field.PHONE], 1000)
PARTS = SCHEMA.parts

# Few values, so that records often share some.
people = st.tuples(
    st.sampled_from(["", "orla", "orlah", "tobiah", "yelena", "marsk"]),
    st.sampled_from(["", "venning", "marsk", "quill", "orla"]),
    st.sampled_from(["", "1984", "1985", "2001"]),
    st.sampled_from(["", "06", "11"]),
    st.sampled_from(["", "06", "19"]),
    st.sampled_from(["", "4102", "7730"]),
    st.sampled_from(["", "", "255501234"]),
)
files = st.lists(people, min_size=1, max_size=25)


def records_of(rows, **former):
    parts = {part: Column.of(row[place] for row in rows) for place, part in enumerate(PARTS)}
    earlier = {Part(name): Column.of(values) for name, values in former.items()}
    return Records([str(row) for row in range(len(rows))], np.arange(len(rows), dtype=np.int32), parts, earlier)


def encoded(records, *, own=1, shared=0, schema=SCHEMA):
    return encode_in_order(records, schema, shared_key=bytes([shared]) * 32, own_key=bytes([own]) * 32)


def sightings(first, second):
    """For each tag that two rows share, the distances that it shows."""
    _, here, there = np.intersect1d(first["tags"], second["tags"], return_indices=True)
    distances = SCHEMA.layout.distances(first["clks"][here] ^ second["clks"][there])
    return [dict(zip(SCHEMA.layout.names, row.tolist(), strict=True)) for row in distances]
