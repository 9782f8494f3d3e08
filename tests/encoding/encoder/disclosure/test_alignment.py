"""How two values are lined up and described."""

from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from encoding.encoder.disclosure.alignment import Mark, align, compare, edits
from encoding.encoder.fields import Field

GIVEN, SURNAME, BORN = Field.GIVEN_NAME, Field.SURNAME, Field.BIRTH_DATE
words = st.text("abc ", max_size=9)
values = words.filter(bool) | st.dates().map(str)


@cache
def distance(a, b):
    """The textbook recursion, from the other end."""
    if not (a and b):
        return len(a + b)
    ways = [distance(a[1:], b) + 1, distance(a, b[1:]) + 1, distance(a[1:], b[1:]) + (a[0] != b[0])]
    return min(ways + [distance(a[2:], b[2:]) + 1] * (len(a) > 1 and a[:2] == b[1::-1]))


def seen(difference):
    """Both lines as the reviewer first sees them."""
    hidden = (Mark.SAME, Mark.UNLIKE)
    return tuple(
        "".join(
            "*" * len(text) if piece.mark in hidden else text
            for piece in difference.pieces
            for text in [getattr(piece, side)]
        )
        for side in ("first", "second")
    )


@given(words, words)
def test_an_alignment_has_the_fewest_edits_and_each_mark_is_true(a, b):
    pieces = align(a, b)
    assert sum(map(edits, pieces)) == distance(a, b)
    for piece in pieces:
        x, y = piece.first, piece.second
        assert {
            Mark.SAME: x == y,
            Mark.CHANGED: len(x) == len(y) and all(map(str.__ne__, x, y)),
            Mark.SWAPPED: (x[::2], x[1::2]) == (y[1::2], y[::2]),
            Mark.INSERTED: not (x and y),
        }[piece.mark]


@given(st.sampled_from([GIVEN, SURNAME, BORN, Field.STREET]), values, values)
def test_the_pieces_give_both_values_back_and_only_equal_values_are_called_the_same(field, a, b):
    difference = compare(field, {field: a}, {field: b})
    assert ["".join(getattr(piece, side) for piece in difference.pieces) for side in ("first", "second")] == [a, b]
    assert difference.note
    assert (difference.note == "Same") == (a == b)
    assert all(piece.first == piece.second for piece in difference.pieces if piece.mark == Mark.SAME)


@pytest.mark.parametrize(
    ("field", "a", "b", "note", "lines"),
    [
        (SURNAME, "varrowby", "varorwby", "1 swap", ("***ro***", "***or***")),
        (SURNAME, "quill", "quills", "1 insertion", ("*****", "*****s")),
        (SURNAME, "thessaly", "thassely", "2 changes", ("**e**a**", "**a**e**")),
        (SURNAME, "quill", "ashgrove", "Different", ("*****", "********")),
        (SURNAME, "quill", "quill ashgrove", "An extra word", ("*****", "***** ashgrove")),
        (SURNAME, "tam quill", "quill tam", "Same words, in another order", ("*********", "*********")),
        (GIVEN, "bob", "robert", "A nickname, or another form of the name", ("***", "******")),
        (GIVEN, "richard", "rick", "A nickname, or another form of the name", ("*******", "****")),
        (GIVEN, "o", "ottoline", "An initial that fits", ("*", "********")),
        (BORN, "1984-03-11", "1984-11-03", "Day and month swapped", ("*****03-11", "*****11-03")),
        (BORN, "1984-03-11", "1948-03-11", "Year: 1 swap", ("**84******", "**48******")),
        (BORN, "1984-03-11", "1984-03-17", "Day: 1 change", ("*********1", "*********7")),
        (BORN, "1984-03-11", "1984-??-??", "Partly missing; the rest is the same", ("**********", "**********")),
        (BORN, "1984-03-11", "1961-07-25", "Different", ("**********", "**********")),
    ],
)
def test_only_the_difference_shows_and_it_is_named(field, a, b, note, lines):
    difference = compare(field, {field: a}, {field: b})
    assert (difference.note, seen(difference)) == (note, lines)


def test_names_that_changed_places_are_named_without_being_shown():
    first = {GIVEN: "ottoline", SURNAME: "varrowby"}
    swapped = compare(GIVEN, first, {GIVEN: "varrowby", SURNAME: "ottoline"})
    assert (swapped.note, seen(swapped)) == ("Swapped with the surname", ("********", "********"))
    slipped = compare(SURNAME, first, {GIVEN: "varowby", SURNAME: "ottoline"})
    assert slipped.note == "Swapped with the given name, and spelt differently"
