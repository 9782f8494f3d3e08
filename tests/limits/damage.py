"""Strategies that damage good input. VEILMATCH_FUZZ=20 tries twenty times as many cases."""

import json
import os
from copy import deepcopy
from dataclasses import is_dataclass
from enum import EnumType
from functools import cache
from types import UnionType
from typing import Annotated, get_args, get_origin

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st

from encoding.encoder.documents import _members
from encoding.encoder.schema import ENCODINGS, TEMPLATES, Schema, design, schema_class
from tests.encoding.encoder.classic.linkage_schemas import PEOPLE
from tests.limits.caps import PRIVATE

PLACES = "geocode,upazila,district\n1001,Shantipur,Nodia\n1002,Nodia Sadar,Nodia\n"
NUMBERS = [0, 1, -1, 2, 255, 1 << 16, 1 << 31, 1 << 32, 2**53 - 1, 1 << 63, 1 << 64, 10**400]
FRACTIONS = [0.0, 0.5, -0.5, 1e-320, 1e308, float("inf"), float("nan")]
TEXTS = ["", " ", PRIVATE, "\0", "\ud800", "²", "٣", "0" * 5000, "00", "=1+1", "%s{0}", "0001-01-01", "9999-12-31"]
ODD = st.sampled_from([None, True, False, *NUMBERS, *FRACTIONS, *TEXTS, [], {}, [[]], [None], [PRIVATE], {"": {}}])
SPLICES = st.sampled_from(
    [b"", b"\0", b"\xff" * 4, b"\xff\xff\xff\x7f", b'"', b"\r", b"\n", b",", b"[" * 2000, b"9" * 30]
)


def fuzz(cases):
    """Shrinking is left out: it would take minutes, and the cases are small."""
    scale = int(os.environ.get("VEILMATCH_FUZZ", "1"))
    return settings(
        max_examples=cases * scale, suppress_health_check=HealthCheck, phases=[Phase.explicit, Phase.generate]
    )


@cache
def schema_of(encoding):
    documents = {"linkage_schema": PEOPLE, "places": PLACES}
    options = {each.name: documents[each.name] for each in schema_class(encoding).OPTIONS if each.name in documents}
    return design(encoding, TEMPLATES["PPiRL" if encoding == "ppirl" else "minimal"], 1000, options=options)


def plain_of(kind):
    """JSON of the right shape for any annotation that `from_plain` knows."""
    origin, arguments = get_origin(kind), get_args(kind)
    if kind is Schema:
        return st.sampled_from([*ENCODINGS]).map(lambda encoding: schema_of(encoding).to_dict())
    if origin is UnionType:
        return st.none() | plain_of(arguments[0])
    if origin is tuple:
        return st.lists(plain_of(arguments[0]), max_size=2)
    if origin is dict:
        return st.dictionaries(plain_of(arguments[0]), plain_of(arguments[1]), max_size=2)
    if origin is Annotated:
        return st.just("07" * arguments[1])
    if isinstance(kind, EnumType):
        return st.sampled_from([member.value for member in kind])
    if is_dataclass(kind):
        return st.fixed_dictionaries({name: plain_of(member) for name, member in _members(kind).items()})
    choices = {bytes: ["", "07"], str: ["clinic", ""], bool: [False, True], float: [0.5, 0.0], int: [10, 0, 2**53 - 1]}
    return st.sampled_from(choices[kind])


@st.composite
def damaged_json(draw, plain, least=1):
    """Members are replaced, dropped, doubled or nudged."""
    root = [deepcopy(plain)]
    for _ in range(draw(st.integers(least, 2))):
        places = [*_places(root)]
        holder, key = places[-1 - draw(st.integers(0, len(places) - 1))]
        value, how = holder[key], draw(st.integers(0, 4))
        if how == 1 and holder is not root:
            del holder[key]
        elif how == 2 and isinstance(value, list | str):
            holder[key] = value * 2
        elif how >= 2 and type(value) in (int, float):
            holder[key] = draw(st.sampled_from([value + 1, value - 1, *(NUMBERS if type(value) is int else FRACTIONS)]))
        else:
            holder[key] = deepcopy(draw(ODD))
    return root[0]


def _places(holder):
    for key, value in holder.items() if isinstance(holder, dict) else enumerate(holder):
        yield holder, key
        if isinstance(value, dict | list):
            yield from _places(value)


@st.composite
def damaged_bytes(draw, data, *, same_length=False):
    data = bytearray(data)
    for _ in range(draw(st.integers(1, 3))):
        at, new = draw(st.integers(0, len(data))), draw(SPLICES | st.binary(min_size=1, max_size=4))
        if same_length:
            data[at : at + len(new)] = new[: len(data) - at]
        else:
            data[at : at + draw(st.sampled_from([len(new), 0, 1, len(data)]))] = new
    return bytes(data)


def damaged_text(plain):
    """The bytes of a JSON file, damaged in its values or its syntax."""
    return damaged_json(plain).map(lambda value: json.dumps(value).encode()) | damaged_bytes(json.dumps(plain).encode())
