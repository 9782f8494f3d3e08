"""Small documents and the headers of large files. A new kind of either is found by itself."""

import json
import struct
from dataclasses import replace
from importlib import import_module
from io import BytesIO
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from encoding.encoder import crypto, rehearsal
from encoding.encoder.container import Frame
from encoding.encoder.custodian import Custodian
from encoding.encoder.dialogue import read_mapping
from encoding.encoder.documents import VERSION, Document, canonical
from encoding.encoder.keyfile import KeyFile
from encoding.encoder.mapping import Mapping
from encoding.encoder.mapping.model import Target
from encoding.encoder.pack import Pack, Reply
from encoding.encoder.schema import ENCODINGS, Schema
from linkage.rehearsal.inputs import read_mappings
from tests.encoding.encoder.ceremony import PASSPHRASE, invented
from tests.limits.caps import read_or_refused
from tests.limits.damage import damaged_bytes, damaged_json, damaged_text, fuzz, plain_of, schema_of
from tests.live import ROOT

_MODULES = [
    import_module(".".join(path.relative_to(ROOT).with_suffix("").parts))
    for app in ("encoding", "linkage", "projects")
    for path in sorted(Path(ROOT, app).rglob("*.py"))
    if "(Document)" in (text := path.read_text()) or "Frame(b" in text
]
DOCUMENTS = sorted(Document.__subclasses__(), key=lambda kind: kind.KIND)
FRAMES = {each.noun: each for module in _MODULES for each in vars(module).values() if isinstance(each, Frame)}


def enveloped(kind, content):
    checksum = crypto.sha256(canonical(content)).hex()
    return json.dumps({"veilmatch": kind.KIND, "version": VERSION, "content": content, "checksum": checksum}).encode()


@pytest.fixture(scope="module")
def custodian():
    return rehearsal.agree(["clinic", "registry"], schema_of("salted"), seed=1)[0]


def test_the_kinds_are_found_and_a_fresh_checksum_gets_past_the_envelope(custodian):
    assert {Pack, Reply, KeyFile} < {*DOCUMENTS}
    assert {"upload file", "manifest", "results file", "sealed file"} < {*FRAMES}
    assert Pack.from_bytes(enveloped(Pack, custodian.received.to_dict())) == custodian.received


@pytest.mark.parametrize("kind", DOCUMENTS, ids=lambda kind: kind.KIND)
@fuzz(25)
@given(data=st.data())
def test_a_document_is_refused_or_can_be_saved_again(kind, data):
    good = data.draw(plain_of(kind))
    resealed = damaged_json(good, least=0).map(lambda content: enveloped(kind, content))
    file = data.draw(resealed | resealed | damaged_text(json.loads(enveloped(kind, good))))
    with read_or_refused():
        document = kind.from_bytes(file)
        assert kind.from_bytes(document.to_bytes()) == document


@pytest.mark.parametrize("noun", FRAMES)
@fuzz(20)
@given(data=st.data())
def test_a_header_is_read_or_refused(noun, data):
    frame = FRAMES[noun]
    text = canonical(data.draw(damaged_json(data.draw(plain_of(frame.header_type)), least=0)))
    file = struct.pack("<8sII32s", frame.magic, VERSION, len(text), crypto.sha256(text)) + text
    file = data.draw(st.just(file) | damaged_bytes(file))
    with read_or_refused():
        header = frame.read_header(BytesIO(file))
        frame.start(again := BytesIO(), header)
        assert frame.read_header(BytesIO(again.getvalue())) == header


@pytest.mark.parametrize("encoding", ENCODINGS)
@fuzz(20)
@given(data=st.data())
def test_a_schema_is_refused_or_can_be_shown_and_used(encoding, data):
    plain = data.draw(damaged_json(schema_of(encoding).to_dict()))
    with read_or_refused():
        schema = Schema.from_dict(plain)
        json.dumps([schema.hash, schema.facts, schema.details, schema.exposure, schema.weakenings(None)])
        if schema.takes_fields and set(schema.parts) <= set((records := invented(range(6))).parts):
            rehearsal.encode_in_order(records, schema, shared_key=bytes(32), own_key=bytes(32))


@fuzz(60)
@given(data=st.data())
def test_a_pack_is_refused_or_answered(custodian, data):
    file = enveloped(Pack, data.draw(damaged_json(custodian.received.to_dict())))
    with read_or_refused():
        Custodian(custodian.keys, Pack.from_bytes(file)).reply().to_bytes()


@fuzz(60)
@given(data=st.data())
def test_a_reply_is_refused_or_leaves_a_sound_pack(custodian, data):
    pack, file = custodian.received, enveloped(Reply, data.draw(damaged_json(custodian.reply().to_dict())))
    waiting = replace(pack, deal=None, members=tuple(replace(each, confirmation=None) for each in pack.members))
    with read_or_refused():
        assert not waiting.accept(Reply.from_bytes(file)).fault()


@fuzz(30)
@given(data=st.data())
def test_a_key_file_with_anything_under_its_passphrase_opens_or_is_refused(custodian, data):
    file = KeyFile.lock(data.draw(damaged_json(custodian.keys.to_dict())), PASSPHRASE, 1)
    with read_or_refused():
        assert len(file.unlock(PASSPHRASE).signing_key) == 32


@fuzz(80)
@given(damaged_text(Mapping({"Name": Target.SURNAME}, "No", "utf-8", "People", None, 2020, True).to_dict()))
def test_a_mapping_is_refused_or_can_be_saved_again(tmp_path, file):
    (path := tmp_path / "mapping.json").write_bytes(file)
    with read_or_refused():
        mapping = read_mapping(path)
        assert Mapping.from_dict(mapping.to_dict()) == mapping
    with read_or_refused():
        read_mappings(path, ["a", "b"])
