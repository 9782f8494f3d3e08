import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from encoding.encoder import crypto
from encoding.encoder.custodian import Custodian
from encoding.encoder.documents import canonical
from encoding.encoder.errors import EncoderError
from encoding.encoder.fields import Field
from encoding.encoder.keyfile import KeyFile, Keys
from encoding.encoder.pack import Pack, Reply
from encoding.encoder.salted.schema import design_schema
from tests.encoding.encoder.ceremony import PASSPHRASE, Relay, small_schema


@pytest.fixture(scope="module")
def agreed():
    return Relay().agree()


def test_three_custodians_see_one_twelve_word_code_and_confirm_it():
    relay = Relay(("clinic", "registry", "school"))
    relay.send("school")
    relay.send("clinic")
    assert relay.custodian("clinic").safety_code is None
    relay.send("registry")
    (code,) = {relay.custodian(name).safety_code for name in relay.keys}
    assert len(code.split()) == 12
    for name in relay.keys:
        assert not relay.state.confirmed
        relay.confirm(name)
    assert relay.state.confirmed
    assert not any(relay.custodian(name).has_news for name in relay.keys)


def test_the_dealer_sees_the_same_code_each_time_it_opens_the_pack():
    relay = Relay()
    relay.send("clinic")
    before = relay.custodian("registry").safety_code
    relay.send("registry")
    assert relay.custodian("registry").safety_code == before


def test_of_two_dealers_the_second_is_told_to_fetch_the_pack_again():
    relay = Relay()
    for name, reply in [(name, relay.custodian(name).reply()) for name in relay.keys]:
        relay.take(name, reply.to_bytes())
    late = relay.custodian("registry").reply().to_bytes()
    relay.send("clinic")
    with pytest.raises(EncoderError, match="already drawn"):
        relay.take("registry", late)
    assert relay.agree().state.confirmed


def test_a_server_in_the_middle_gives_each_side_another_code():
    toward_clinic, toward_registry = Relay(), Relay()
    toward_registry.keys["registry"], toward_clinic.keys["registry"] = (
        toward_clinic.keys["registry"],
        toward_registry.keys["registry"],
    )
    for relay in (toward_clinic, toward_registry):
        relay.send("clinic")
        relay.send("registry")
    with pytest.raises(EncoderError, match="not your safety code"):
        toward_clinic.custodian("clinic").confirm(toward_registry.custodian("registry").safety_code)


def test_a_swapped_own_card_is_refused(agreed):
    with pytest.raises(EncoderError, match="swapped your keys"):
        Custodian(agreed.keys["clinic"], Relay().agree().pack("clinic"))


def test_a_partner_swapped_after_confirmation_is_refused(agreed):
    forged = Relay()
    forged.keys["clinic"] = replace(agreed.keys["clinic"], agreed=None)
    with pytest.raises(EncoderError, match="not those you confirmed"):
        Custodian(agreed.keys["clinic"], forged.agree().pack("clinic"))


def test_the_sites_word_for_a_confirmation_does_not_allow_encoding(agreed):
    with pytest.raises(EncoderError, match="confirm it"):
        Custodian(replace(agreed.keys["clinic"], agreed=None), agreed.pack("clinic")).check_can_encode()


def weaker_schemas():
    schema = small_schema()
    return {
        "rarity limit": replace(schema, rarity_limit=0.3),
        "population": replace(schema, population=1_000),
        "more fields": design_schema([*schema.fields, Field.PHONE], schema.population),
    }


@pytest.mark.parametrize("way", ["rarity limit", "population", "more fields"])
def test_a_weaker_schema_is_refused_within_an_epoch_and_needs_consent_in_the_next(way):
    relay, schema = Relay().agree(), weaker_schemas()[way]
    with pytest.raises(EncoderError, match=f"weaker than you agreed.*{way}"):
        Custodian(relay.keys["clinic"], replace(relay.pack("clinic"), schema=schema))
    relay.new_epoch(schema=schema)
    custodian = relay.custodian("clinic")
    with pytest.raises(EncoderError, match=f"weaker than you agreed.*{way}"):
        custodian.confirm(custodian.safety_code)
    custodian.confirm(custodian.safety_code, accept_weaker=True)
    assert custodian.confirmed


def test_a_loose_rarity_limit_needs_consent_from_the_start():
    with pytest.raises(EncoderError, match="needs your consent"):
        Relay(schema=weaker_schemas()["rarity limit"]).agree()


def test_a_schema_past_the_hard_limit_is_refused_even_with_a_fresh_checksum(agreed):
    envelope = json.loads(agreed.pack("clinic").to_bytes())
    envelope["content"]["schema"]["rarity_limit"] = 5.0
    envelope["checksum"] = crypto.sha256(canonical(envelope["content"])).hex()
    with pytest.raises(EncoderError, match="too weak"):
        Pack.from_bytes(json.dumps(envelope).encode())


def test_a_schema_changed_after_the_deal_breaks_its_signature():
    relay = Relay()
    relay.send("clinic")
    relay.send("registry")
    relay.state = replace(relay.state, schema=replace(small_schema(), population=20_000))
    with pytest.raises(EncoderError, match="altered: the secret was sealed for another schema"):
        relay.custodian("clinic")


def test_a_new_epoch_has_a_new_code_and_shuts_out_the_old_pack():
    relay = Relay().agree()
    old = relay.custodian("clinic")
    relay.new_epoch()
    assert relay.agree().custodian("clinic").safety_code != old.safety_code
    with pytest.raises(EncoderError, match="you have confirmed epoch 2"):
        Custodian(relay.keys["clinic"], old.received)
    with pytest.raises(EncoderError, match="for epoch 1"):
        relay.take("clinic", old.reply().to_bytes())


def test_a_pack_from_before_the_confirmation_is_called_old():
    relay = Relay()
    first = relay.pack("clinic")
    with pytest.raises(EncoderError, match="older than"):
        Custodian(relay.agree().keys["clinic"], first)


def test_the_site_refuses_replies_that_do_not_belong(agreed):
    reply = agreed.custodian("clinic").reply()
    forged = replace(reply, confirmation=replace(reply.confirmation, signature=bytes(64)))
    unconfirmed = replace(agreed.state.members[0], confirmation=None)
    pack = replace(agreed.pack("clinic"), members=(unconfirmed, agreed.state.members[1]))
    for wrong, cause in [
        (Relay(project="other").custodian("clinic").reply(), "another project"),
        (agreed.custodian("registry").reply(), "another custodian"),
        (Relay().custodian("clinic").reply(), "another key file"),
        (forged, "confirmed another safety code"),
    ]:
        with pytest.raises(EncoderError, match=cause):
            pack.accept(wrong)
    assert pack.accept(reply).accept(reply) == agreed.pack("clinic")


def test_a_card_with_an_unusable_key_is_named():
    relay = Relay()
    card = replace(relay.custodian("clinic").reply().card, sealing_key=bytes(32))
    relay.take("clinic", Reply(1, replace(card, signature=relay.keys["clinic"].sign(card.statement))).to_bytes())
    with pytest.raises(EncoderError, match="Harbour Clinic holds an unusable key"):
        relay.custodian("registry")


def test_a_second_key_file_is_not_made(agreed):
    with pytest.raises(EncoderError, match="already has a key file"):
        Keys.generate(agreed.pack("clinic"))


def test_no_private_key_is_in_a_file_or_a_repr(agreed):
    keys, custodian = agreed.keys["clinic"], agreed.custodian("clinic")
    files = custodian.reply().to_bytes() + custodian.pack.to_bytes() + KeyFile.lock(keys, PASSPHRASE, 10).to_bytes()
    secret = agreed.keys[agreed.state.deal.dealer].derive("secret", agreed.state.terms)
    for private in (keys.seed, keys.pseudonym_key, keys.derive("signing"), keys.derive("sealing"), secret):
        assert private.hex().encode() not in files
        assert repr(private) not in repr(keys)


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: (text + " \n").encode(),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
    ],
)
def test_files_survive_a_trip_through_an_editor(agreed, edit):
    pack, key_file = agreed.pack("clinic"), KeyFile.lock(agreed.keys["clinic"], PASSPHRASE, 10)
    assert Pack.from_bytes(edit(pack.to_bytes().decode())) == pack
    assert KeyFile.from_bytes(edit(key_file.to_bytes().decode())).unlock(PASSPHRASE) == agreed.keys["clinic"]


def test_a_passphrase_survives_an_editor_and_another_keyboard(agreed):
    key_file = KeyFile.lock(agreed.keys["clinic"], "café by the quiet harbour", 10)
    assert key_file.unlock("\ufeffcafe\u0301 by the quiet harbour \r\n") == agreed.keys["clinic"]
    for wrong in ("", "café by the quiet"):
        with pytest.raises(EncoderError, match="does not open"):
            key_file.unlock(wrong)
    with pytest.raises(EncoderError, match="at least 12"):
        KeyFile.lock(agreed.keys["clinic"], "short       ")


def test_a_file_of_the_wrong_kind_version_or_size_is_named(agreed):
    pack = agreed.pack("clinic").to_bytes()
    for data, cause in [
        (b"", "not a project pack"),
        (pack[:-50], "cut off"),
        (b"[" * 100_000, "not a project pack"),
        (pack + b" " * 2**20, "too large"),
        (agreed.custodian("clinic").reply().to_bytes(), "is a reply, not a project pack"),
        (pack.replace(b'"version": 1', b'"version": 2', 1), "another format version"),
        (pack.replace(b"Harbour", b"Harbor"), "altered"),
    ]:
        with pytest.raises(EncoderError, match=cause):
            Pack.from_bytes(data)


@given(data=st.data())
def test_any_changed_byte_of_a_pack_is_refused_or_changes_nothing(agreed, data):
    pack = agreed.pack("clinic")
    changed = bytearray(pack.to_bytes())
    changed[data.draw(st.integers(0, len(changed) - 1))] = data.draw(st.integers(0, 255))
    try:
        read = Pack.from_bytes(bytes(changed))
    except EncoderError:
        return
    assert read == pack


def _places(node):
    for key, value in node.items() if isinstance(node, dict) else enumerate(node):
        yield node, key
        if isinstance(value, dict | list) and key != "rules":
            yield from _places(value)


@given(data=st.data(), junk=st.sampled_from([None, True, -1, 7, 0.5, "", "clinic", "00" * 32, [], [[]], {}]))
def test_a_server_that_rewrites_any_value_cannot_change_what_was_confirmed(agreed, data, junk):
    envelope = json.loads(agreed.pack("clinic").to_bytes())
    places = list(_places(envelope["content"]))
    node, key = places[data.draw(st.integers(0, len(places) - 1))]
    node[key] = junk
    envelope["checksum"] = crypto.sha256(canonical(envelope["content"])).hex()
    try:
        custodian = Custodian(agreed.keys["clinic"], Pack.from_bytes(json.dumps(envelope).encode()))
        custodian.check_can_encode()
    except EncoderError:
        return
    assert custodian.safety_code == agreed.custodian("clinic").safety_code
    assert custodian.pack.schema == small_schema()
