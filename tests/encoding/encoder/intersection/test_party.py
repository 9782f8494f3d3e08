"""The protocol between two encoders, with nobody in between to be trusted."""

from dataclasses import replace
from functools import cache
from io import BytesIO

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from encoding.encoder.custodian import Custodian
from encoding.encoder.errors import EncoderError
from encoding.encoder.fields import Part
from encoding.encoder.intersection import blinding, messages, people
from encoding.encoder.intersection.messages import Message
from encoding.encoder.intersection.party import Party
from encoding.encoder.intersection.people import People
from encoding.encoder.intersection.terms import Level, Terms
from encoding.encoder.keyed.recipes import recipes_for
from encoding.encoder.keyfile import Keys
from encoding.encoder.progress import silent
from encoding.encoder.records import Column, Persons, Records
from tests.encoding.encoder.ceremony import Relay, invented

PARTS = (Part.GIVEN_NAME, Part.SURNAME, Part.SEX, Part.BIRTH_YEAR, Part.BIRTH_MONTH, Part.BIRTH_DAY, Part.POSTCODE)
ADA, TWIN, BEN = "ada moss f 1950 03 04 4000", "ivy moss f 1950 03 04 4000", "ben holt m 1961 07 21 4417"


@cache
def relay():
    return Relay(("clinic", "registry", "school")).agree()


def terms_of(level=Level.IDS, both_learn=True, width=None, **changes):
    pack = relay().state
    keys = tuple(recipe.name for recipe in recipes_for(pack.schema.parts))[:width]
    return replace(Terms(bytes(16), 1, pack.terms, "clinic", "registry", level, both_learn, keys), **changes)


def consenting(terms):
    parties = [Party(relay().custodian(name), terms) for name in (terms.first, terms.second)]
    for party in parties:
        party.consent()
    return parties


def file_of(*lines):
    cells = zip(*([cell.strip("-") for cell in line.split()] for line in lines), strict=True)
    parts = dict(zip(PARTS, map(Column.of, cells), strict=True))
    return Records([f"R{n}" for n in range(len(lines))], np.arange(len(lines), dtype=np.int32), parts)


def take(party, records, sealed=None):
    turn = party.receive(sealed and BytesIO(sealed))
    result, reply = party.take(turn, People.of(records, party.recipes))
    if reply:
        party.write(sink := BytesIO(), turn, reply)
    return result, reply and sink.getvalue()


def exchange(terms, *files):
    """What the first and the second custodian learn."""
    parties, learnt, sealed = consenting(terms), [None, None], None
    for turn in range(terms.messages + 1):
        learnt[turn % 2], sealed = take(parties[turn % 2], files[turn % 2], sealed)
    assert sealed is None
    return learnt


numbers = st.lists(st.integers(0, 14).map(lambda n: 2 * n), min_size=1, max_size=10, unique=True)


@settings(max_examples=25)
@given(numbers, numbers, st.sampled_from(Level), st.booleans(), st.sampled_from([1, None]))
def test_each_learner_gets_the_plain_intersection_and_only_at_its_level(ours, theirs, level, both_learn, width):
    learnt = exchange(terms_of(level, both_learn, width), invented(ours), invented(theirs))
    shared = set(ours) & set(theirs)
    assert [result is not None for result in learnt] == [True, both_learn]
    for result, own in zip(filter(None, learnt), (ours, theirs), strict=False):
        assert result.people == len(shared)
        if level == Level.COUNT:
            assert result.records is None
        else:
            assert {own[place] for place in result.records} == shared


rows = st.lists(st.tuples(*[st.booleans()] * 3), min_size=1, max_size=7)


@settings(max_examples=25)
@given(rows, rows, st.booleans())
def test_a_person_is_found_once_if_any_key_is_held_across_steps_of_the_work(ours, theirs, in_order):
    ours, theirs = (
        [tuple(f"{person}é{key}" * held for key, held in enumerate(row)) for person, row in enumerate(side)]
        for side in (ours, theirs)
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(blinding, "_STEP", 3)
        asked = blinding.ask(b"a" * 32, ours, silent)
        returned, held = blinding.answer(b"b" * 32, theirs, asked, in_order=in_order, progress=silent)
    found = blinding.found(b"a" * 32, returned, held).tolist()
    plain = [bool({*row} & {key for other in theirs for key in other} - {""}) for row in ours]
    assert found == plain if in_order else sum(found) == sum(plain)
    assert len(np.unique(asked)) == 3 * len(ours), "gaps do not show"
    assert held.ravel().tolist() == sorted(set(held.ravel().tolist())), "nor whose key is whose"


def test_a_point_that_ends_in_a_zero_byte_is_kept_whole():
    ours = [(str(n),) for n in range(1000)]
    asked = blinding.ask(b"a" * 32, ours, silent)
    returned, held = blinding.answer(b"b" * 32, ours, asked, in_order=True, progress=silent)
    assert all((table.view(np.uint8)[:, -1] == 0).any() for table in (asked, returned, held))
    assert blinding.found(b"a" * 32, returned, held).all()


@pytest.mark.parametrize("level", Level)
def test_an_answer_hides_which_key_agreed_and_for_a_count_whose(level):
    first, second = consenting(terms_of(level, both_learn=False))
    question = take(first, invented(range(0, 60, 2)))[1]
    answer = first.receive(BytesIO(take(second, invented([2]), question)[1])).message.returned
    assert (answer[:, :-1] < answer[:, 1:]).all()
    assert (answer[:-1, 0] < answer[1:, 0]).all() == (level == Level.COUNT)


def test_a_mover_matches_on_the_keys_that_are_left_and_a_slip_spoils_a_single_key():
    ours, theirs = file_of(ADA, BEN), file_of(ADA.replace("4000", "5120"), BEN.replace("holt", "halt"))
    assert exchange(terms_of(), ours, theirs)[0].records.tolist() == [0, 1]
    assert exchange(terms_of(width=1), ours, theirs)[0].records.tolist() == [0]


def test_a_key_that_twins_share_finds_neither_for_the_other():
    first, second = exchange(terms_of(), file_of(ADA, TWIN), file_of(TWIN, BEN))
    assert (first.records.tolist(), second.records.tolist()) == ([1], [0])


def test_repeats_count_once_and_each_gets_its_id_back():
    copies, visits = file_of(BEN, ADA, BEN), file_of(ADA, "b holt m - - - -", BEN)
    visits = replace(visits, persons=Persons(np.array([0, 1, 1], np.int32), file_of(ADA, BEN), 1.0, 1.0))
    for ours, records in ((copies, [0, 2]), (visits, [1, 2])):
        first, second = exchange(terms_of(), ours, file_of(BEN))
        assert (first.people, first.records.tolist(), second.people) == (1, records, 1)


def test_people_without_a_key_match_nobody_and_do_not_show_in_the_size():
    thin = ["ada - f - - - -", "ben - m - - - -"]
    ours = People.of(file_of(*thin, BEN), consenting(terms_of())[0].recipes)
    assert (len(ours.rows), ours.keyless) == (3, 2)
    assert exchange(terms_of(), file_of(*thin, BEN), file_of(*thin, BEN))[0].records.tolist() == [2]
    with pytest.raises(EncoderError, match="No record in this file has every value"):
        exchange(terms_of(), file_of(*thin), file_of(BEN))


@pytest.mark.parametrize(
    "change",
    [{"level": Level.IDS}, {"both_learn": True}, {"id": b"x" * 16}, {"second": "school"}, {"keys": ("slk",)}],
    ids=lambda change: next(iter(change)),
)
def test_consent_covers_one_exchange_on_exactly_its_terms(change):
    terms = terms_of(Level.COUNT, both_learn=False)
    first, changed = consenting(terms)[0], replace(terms, **change)
    with pytest.raises(EncoderError, match="have not agreed"):
        take(Party(Custodian(first.keys, relay().pack("clinic")), changed), file_of(ADA))
    with pytest.raises(EncoderError, match=r"not message \d of exchange 1|sealed to someone else"):
        take(consenting(changed)[1], file_of(ADA), take(first, file_of(ADA))[1])


def test_one_question_is_answered_again_alike_and_a_second_is_refused():
    first, second = consenting(terms := terms_of(Level.COUNT, both_learn=False))
    question = take(first, file_of(ADA, BEN))[1]
    once, twice = (first.receive(BytesIO(take(second, file_of(ADA), question)[1])).message for _ in range(2))
    assert (once.returned == twice.returned).all() and (once.held == twice.held).all()
    another = take(consenting(terms)[0], file_of(BEN))[1]  # as with a key file from a backup
    with pytest.raises(EncoderError, match="already answered another question"):
        take(second, file_of(ADA), another)
    with pytest.raises(EncoderError, match="not those that you began the exchange with"):
        take(second, file_of(ADA, TWIN), question)


def test_the_file_may_be_sorted_between_turns_but_not_changed():
    first, second = consenting(terms := terms_of())
    answer = take(second, file_of(BEN), take(first, file_of(ADA, BEN))[1])[1]
    assert take(first, file_of(BEN, ADA), answer)[0].records.tolist() == [0]
    for party in (first, consenting(terms)[0]):
        with pytest.raises(EncoderError, match="not those that you began the exchange with"):
            take(party, file_of(TWIN, BEN), answer)


def test_no_two_exchanges_and_no_two_roles_share_a_point():
    points = []
    for terms in (terms_of(), terms_of(id=b"x" * 16)):
        first, second = consenting(terms)
        question = take(first, file_of(ADA))[1]
        answer = first.receive(BytesIO(take(second, file_of(ADA), question)[1])).message
        points += [second.receive(BytesIO(question)).message.asked, answer.asked, answer.returned, answer.held]
    assert len(np.unique(points)) == np.size(points)


def test_a_message_is_read_only_by_its_reader_whole_and_from_its_sender():
    first, second = consenting(terms := terms_of())
    question = take(first, file_of(ADA))[1]
    opened = second.receive(BytesIO(question)).message
    assert opened.asked[0, 0][:16] not in question
    stranger, forged, empty = Keys("wintering-study", "clinic", b"s" * 32, b"s" * 32), BytesIO(), BytesIO()
    messages.write_message(forged, opened, 1, terms, relay().state, stranger)
    messages.write_message(empty, Message(), 1, terms, relay().state, first.keys)
    for party, sealed, cause in [
        (second, forged.getvalue(), "is not message"),
        (first, question, "is not message 2 of exchange 1, which comes from Upland Registry"),
        (second, question[:-100] + bytes(100), "cut off or was altered"),
        (second, b"record_id,surname\n", "not a Veilmatch sealed file"),
        (second, empty.getvalue(), "does not hold what the terms call for"),
        (second, None, "The other custodian begins"),
    ]:
        with pytest.raises(EncoderError, match=cause):
            take(party, file_of(ADA), sealed)


def test_an_exchange_needs_a_confirmed_code_and_terms_that_fit_the_project():
    clinic = relay().custodian("clinic")
    for custodian, terms, cause in [
        (Custodian(replace(clinic.keys, agreed=None), clinic.pack), terms_of(), "Compare the safety code"),
        (clinic, terms_of(agreement=bytes(32)), "another project or epoch"),
        (clinic, terms_of(second="clinic"), "that the project does not have"),
        (clinic, terms_of(keys=("surname",)), "that the project does not have"),
        (clinic, terms_of(keys=("slk", "slk")), "that the project does not have"),
        (clinic, terms_of(first="school"), "two other custodians"),
    ]:
        with pytest.raises(EncoderError, match=cause):
            Party(custodian, terms)


def test_a_file_past_the_limit_is_refused_and_one_at_the_limit_fits_a_message(monkeypatch):
    assert 3 * messages.MAX_KEYS * messages.POINT.itemsize + 10**5 < messages.MAX_MESSAGE_BYTES
    monkeypatch.setattr(people, "MAX_KEYS", 11)
    with pytest.raises(EncoderError, match="takes 11 keys a file, and 2 people with 6 each"):
        exchange(terms_of(), file_of(ADA, BEN), file_of(BEN))
