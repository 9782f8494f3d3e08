"""The large files, with bad contents under a right checksum and signature, as far as the site would take them."""

from dataclasses import replace
from functools import cache
from io import BytesIO
from pathlib import Path
from tempfile import mkdtemp

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from encoding.encoder import manifest, rehearsal, results, sealed_file, upload_file
from encoding.encoder.documents import statement
from encoding.encoder.errors import EncoderError
from encoding.encoder.mapping import Mapping
from encoding.encoder.progress import silent
from encoding.encoder.recipients import Recipient, RecipientKeys
from encoding.encoder.schema import ENCODINGS
from encoding.encoder.translation import translate, translate_changes
from linkage import report
from linkage.engine.errors import LinkageError
from linkage.rehearsal.unit import Unit
from linkage.synthetic import write_set
from tests.limits.caps import read_or_refused
from tests.limits.damage import NUMBERS, damaged_bytes, damaged_json, fuzz, schema_of


def parts(frame, file, trailer=32):
    """A file's header as JSON, and its body."""
    return frame.read_header(opened := BytesIO(file)).to_dict(), opened.read()[:-trailer]


def framed(frame, header, body, sign=None):
    checksum = frame.write(file := BytesIO(), header, [np.frombuffer(body, np.uint8)])
    return file.getvalue() + (sign(checksum) if sign else b"")


@st.composite
def damaged(draw, header, body):
    """One of the two. The body keeps its length, or else nothing would look at it."""
    if draw(st.booleans()):
        return draw(damaged_json(header)), body
    return header, draw(damaged_bytes(body, same_length=True))


@st.composite
def damaged_upload(draw, path):
    """A count is changed, or one table is filled with what no encoder writes."""
    upload = upload_file.open_upload(path)
    header, tables = upload.header.to_dict(), {name: table.read() for name, table in upload.tables.items()}
    header["decoys"], tables["decoys"] = 30, np.zeros(30, tables["decoys"].dtype)  # so few people give none
    filled = [name for name, table in tables.items() if table.nbytes]
    name = draw(st.sampled_from([*filled[::-1], "rows", "header"]))
    if name == "header":
        counts = {key: header[key] for key in ("number", "records", "decoys", "repeats", "increment", "decoys_behind")}
        key = draw(st.sampled_from([*counts]))
        header[key] = draw(damaged_json(counts[key]) | st.sampled_from(NUMBERS))
    else:
        table, fill = tables[name], draw(st.sampled_from([255, 0, 127, 128, "chance", "first"]))
        noise = np.random.default_rng(0).integers(0, 256, table.nbytes, np.uint8)
        other = np.repeat(table[:1], len(table))
        if fill != "first":
            other = (noise if fill == "chance" else np.full_like(noise, fill)).view(table.dtype)
        some = slice(draw(st.sampled_from([None, 1, 2])))
        member = draw(st.sampled_from([..., *(table.dtype.names or ())]))
        table[member][some] = other[member][some]
    return header, b"".join(table.tobytes() for table in tables.values())


class Project:
    """Two custodians' uploads, a run of them, and the first custodian's update."""

    def __init__(self, encoding, folder, files):
        schema, self.folder, self.data = schema_of(encoding), folder, files[0]
        self.custodians = rehearsal.agree(["a", "b"], schema, seed=1)
        self.own, self.uploads = self.custodians[0], [folder / "a", folder / "b"]
        records = [schema.load(file, Mapping(repeats=encoding == "salted"), silent).records for file in files]
        for custodian, own, path in zip(self.custodians, records, self.uploads, strict=True):
            with path.open("wb") as file:
                custodian.encode(own, file)
        self.unit = self.site(self.uploads)
        self.unit.link(show_links=True)
        self.manifest, self.records = self.unit.manifest("a"), records[0]

    def site(self, uploads):
        unit = Unit(Path(mkdtemp(dir=self.folder)))
        for custodian, upload in zip(self.custodians, uploads, strict=True):
            (path := unit.new_path()).write_bytes(upload.read_bytes())
            unit.accept(path, custodian.received)
        return unit

    def saved(self, content):
        (path := self.folder / "damaged").write_bytes(content)
        return path

    def signed(self, header, body):
        sign = self.own.keys.sign
        return self.saved(framed(upload_file._FRAME, header, body, lambda digest: sign(statement("upload", digest))))


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    files = write_set(tmp_path_factory.mktemp("people"), rows=[40, 40], noise=0.3)
    return cache(lambda encoding="salted": Project(encoding, tmp_path_factory.mktemp(encoding), files))


@pytest.fixture(scope="module")
def update(project):
    own = project()
    pack = own.own.received
    custodian = type(own.own)(own.own.keys, replace(pack, members=(replace(pack.own, last_upload=1), pack.members[1])))
    lines = own.data.read_bytes().splitlines(keepends=True)
    later = own.saved(b"".join([*lines[:-2], b"new" + lines[-1], b"again" + lines[-1]]))
    with (path := own.folder / "update").open("wb") as file:
        records = pack.schema.load(later, Mapping(repeats=True), silent).records
        custodian.encode(records, file, manifest=own.manifest, accept_losses=True)
    return path


def run(unit):
    report.render(report.build(unit.link(show_links=True), seconds={}))


@pytest.mark.parametrize("encoding", ENCODINGS)
@fuzz(8)
@given(data=st.data())
def test_a_signed_upload_of_nonsense_is_refused_or_linked(project, encoding, data):
    own = project(encoding)
    path = own.signed(*data.draw(damaged_upload(own.uploads[0])))
    with read_or_refused(LinkageError, megabytes=1000):
        run(own.site([path, own.uploads[1]]))


def test_estimates_too_small_to_divide_by_are_refused(project):
    own = project()
    header, body = parts(upload_file._FRAME, own.uploads[0].read_bytes(), 96)
    header["repeats"]["recall"] = 1e-320
    with pytest.raises(EncoderError, match="estimates"):
        upload_file.verify_upload(own.signed(header, body), own.own.received)


@fuzz(12)
@given(data=st.data())
def test_a_signed_update_of_nonsense_is_refused_or_linked_and_merged(project, update, data):
    own = project()
    unit, content = own.site(own.uploads), own.signed(*data.draw(damaged_upload(update))).read_bytes()
    unit.link()
    (path := unit.new_path()).write_bytes(content)
    with read_or_refused(LinkageError, megabytes=1000):
        unit.accept(path, own.own.received)
        run(unit)
        unit.erase()
        unit.manifest("a")


@fuzz(25)
@given(data=st.data())
def test_a_manifest_is_refused_or_gives_an_upload(project, data):
    own = project()
    header, body = parts(manifest._FRAME, (own.unit.folder / "manifest").read_bytes())
    path = own.saved(framed(manifest._FRAME, *data.draw(damaged(header, body))))
    with read_or_refused():
        own.own.encode(own.records, BytesIO(), manifest=manifest.read_manifest(path))


@fuzz(25)
@given(data=st.data())
def test_results_are_refused_or_translated(project, data):
    own = project()
    header, body = parts(results._FRAME, own.unit.results("a").read_bytes())
    path = own.saved(framed(results._FRAME, *data.draw(damaged(header, body))))
    with read_or_refused():
        translate(own.own.keys, path, own.data, BytesIO(), join=True).summary()
        translate_changes(own.own.keys, path, own.data, BytesIO())


@fuzz(40)
@given(data=st.data())
def test_a_sealed_file_opens_as_it_was_written_or_is_refused(project, data):
    recipient = RecipientKeys("Trial", Recipient("rehearsal", "1", "Revel", "reviewer"), bytes(32))
    keys, frame = project().own.keys, sealed_file._FRAME
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sealed_file, "is_confirmed", lambda *asked: True)
        with sealed_file.sealing(good := BytesIO(), keys, recipient.card, bytes(32)) as content:
            content.write(b"values")
    header, body = data.draw(damaged(*parts(frame, good.getvalue(), 96)))
    signed = framed(frame, header, body, lambda checksum: keys.sign(statement("sealed file", checksum)))
    file = data.draw(st.just(signed) | damaged_bytes(good.getvalue()))
    with read_or_refused():
        assert [*sealed_file.open_sealed(BytesIO(file), sealed_file.address_of(good), recipient)] == [b"values"]
