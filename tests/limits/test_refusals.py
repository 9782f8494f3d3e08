"""Input past each limit, at its real size, is refused under a cap on memory and processor time."""

import struct
from dataclasses import replace
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pyarrow
import pyarrow.parquet
import pytest
from django.test import Client

from encoding.encoder import manifest, rehearsal, results, upload_file
from encoding.encoder.dialogue import read_mapping
from encoding.encoder.errors import EncoderError
from encoding.encoder.extract import load_extract
from encoding.encoder.files import read_small
from encoding.encoder.json_text import MAX_NESTING, parse_json
from encoding.encoder.pack import Pack
from encoding.encoder.reading import clks, source, workbook
from encoding.encoder.schema import LARGEST_POPULATION
from linkage.engine import pairs
from linkage.engine.errors import LinkageError
from pprl_site import settings as defaults
from tests.limits.caps import OverTimeError, capped
from tests.limits.damage import schema_of
from tests.world import signed_in, with_token

HEADER = b"record_id,given_name,surname\n1,Orla,Pell\n"


def refused(cause, read, *arguments, error=EncoderError):
    with pytest.raises(error, match=cause), capped(megabytes=200, seconds=3):
        read(*arguments)


@pytest.fixture
def save(tmp_path):
    def save(content, size=None):
        """Zeros, which take no disk space, fill it up to `size`."""
        with (path := tmp_path / "file").open("wb") as file:
            file.write(content)
            file.truncate(size)
        return path

    return save


def test_the_caps_hold():
    with pytest.raises(MemoryError), capped(megabytes=50):
        bytearray(500 * 10**6)
    with pytest.raises(OverTimeError), capped(seconds=0.01):
        any(False for _ in iter(int, 1))


@pytest.mark.parametrize(
    ("content", "size", "cause"),
    [
        (HEADER, 10**10, "Line 3 has over 1,000,000 characters"),
        (HEADER * 9000 + b"\xff", 10**10, "is not utf-8 text"),
        (HEADER + b'"a\n",' * 10**6, None, "Line 3 has over 1,000,000 characters"),
        (b"x," * 400_000, None, "over 1,000 columns"),
        (HEADER + b"2,Orla," + b"x" * 900_000, None, "over 131,072 characters"),
        (HEADER + b"2,Orla," + b"x" * 1001, None, "over 1,000 characters"),
        (b'{"clks": [', clks.MOST_BYTES + 1, "limit of 400 MB"),
    ],
    ids=["no line end", "not text", "one row of many lines", "columns", "any value", "mapped value", "CLKs"],
)
def test_an_oversized_text_file_is_refused(save, content, size, cause):
    refused(cause, load_extract, save(content, size))


@pytest.mark.parametrize("piece", ["a", "1", " ", "(", "a ", "1 ", "aB", "a@", "1-", "é"])
def test_the_longest_cells_do_not_slow_the_search_for_the_header(save, piece):
    cell = (piece * 131_000)[:131_000].encode()
    content = b"x" + cell + b"x\n" + HEADER + b"x" + cell + b"x\n2,Orla,x" + cell + b"x\n"
    refused("over 1,000 characters", load_extract, save(content))


def test_clks_that_would_swell_in_memory_are_refused(save):
    refused("over 30,000,000", load_extract, save(b'{"clknblocks": [' + b"[]," * (clks.MOST_VALUES // 2) + b"[]]}"))


def swelling_workbook(size, claimed):
    with ZipFile(file := BytesIO(), "w", ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", bytes(size))
    data = bytearray(file.getvalue())
    struct.pack_into("<I", data, data.rindex(b"PK\1\2") + 24, claimed)
    return data


def test_a_workbook_is_refused_for_the_size_that_it_claims_or_has(save, monkeypatch):
    refused("unpacks to over 1,000,000,000", load_extract, save(swelling_workbook(10, 2 * 10**9)))
    monkeypatch.setattr(workbook, "MAX_UNPACKED_BYTES", 5 * 10**6)
    refused("unpacks to over 5,000,000", load_extract, save(swelling_workbook(8 * 10**6, 10)))


def parquet(columns):
    pyarrow.parquet.write_table(pyarrow.table(columns), file := BytesIO(), compression="zstd", store_schema=False)
    return file.getvalue()


def test_a_parquet_file_that_would_swell_is_refused(save, monkeypatch):
    refused("over 20,000,000 records", load_extract, save(parquet({"id": pyarrow.nulls(source.MAX_RECORDS + 1)})))
    refused("over 1,000 columns", load_extract, save(parquet({f"c{n}": [1] for n in range(1001)})))
    for length, cause in [(5 * 10**6, "over 1,000,000 characters"), (200_000, "over 1,000 characters")]:
        repeated = pyarrow.DictionaryArray.from_arrays(np.zeros(5000, np.int32), ["x" * length])
        file = save(parquet({"record_id": [f"r{n}" for n in range(5000)], "surname": repeated}))
        refused(cause, load_extract, file)
    monkeypatch.setattr("encoding.encoder.reading.parquet.MAX_UNPACKED_BYTES", 100_000)
    refused("row group .* unpacks to over 100,000", load_extract, file)


def test_a_huge_or_deep_document_is_refused(save):
    refused("too large", lambda path: Pack.from_bytes(read_small(path)), save(b"{", 10**10))
    refused("at most 1 MB", read_mapping, save(b"{", 10**10))
    for text in (b"[" * 10**6, b'"' + b'\\"' * 500_000):
        refused("damaged", Pack.from_bytes, text)
    assert parse_json("[" * MAX_NESTING + '"[[\\"["' + "]" * MAX_NESTING)
    refused("more than 32 deep", parse_json, "[" * (MAX_NESTING + 1) + "]" * (MAX_NESTING + 1), error=ValueError)


def test_a_header_that_claims_huge_counts_is_refused(save):
    pack = rehearsal.agree(["a", "b"], schema_of("salted"))[0].received
    schema, check, many = replace(pack.schema, population=LARGEST_POPULATION), bytes(16), LARGEST_POPULATION
    upload = upload_file.UploadHeader(pack.project, "a", 1, 1, schema, check, check, check, many, 2**53 - 1)
    for frame, header, read in [
        (upload_file._FRAME, upload, lambda path: upload_file.verify_upload(path, pack)),
        (manifest._FRAME, upload, manifest.read_manifest),
        (results._FRAME, results.ResultsHeader("p", "a", 1, 1, check, many, many, True), results.read_results),
    ]:
        frame.write(file := BytesIO(), header, [])
        refused("cut off", read, save(file.getvalue()))
        refused("header is larger", read, save(file.getvalue()[:12] + b"\xff" * 36, 10**10))


def test_too_many_candidate_pairs_are_refused_before_they_are_joined():
    count = pairs.MOST_CANDIDATES // 2 + 1
    half = pairs.Candidates(*(np.broadcast_to(0, shape) for shape in (count, (count, 5), count)))
    refused("limit is 40,000,000", pairs.Candidates.merge, [half, half], error=LinkageError)


def test_an_oversized_or_deep_request_is_refused_unread(world):
    program, browser = with_token(world.agree().north.member), signed_in(world.north.member)
    too_large = defaults.MAX_UPLOAD_BYTES + 1
    with capped(megabytes=200, seconds=5):
        for name, size in [("api:upload", too_large), ("api:upload_part", 9 << 20), ("api:transfer", 2 * 10**6 + 1)]:
            assert program.generic("POST", world.url(name), CONTENT_LENGTH=str(size)).status_code == 413
        assert browser.generic("POST", world.url("encoding:upload"), CONTENT_LENGTH=str(too_large)).status_code == 413
        for body, cause in [({"checksum": "0" * 64, "size_bytes": too_large}, "20,000 MB"), ("[" * 10**6, "32 deep")]:
            assert cause in program.post(world.url("api:transfer"), body, "application/json").json()["error"]["message"]


def test_a_flood_of_calls_is_refused_without_the_database(settings):
    settings.REQUESTS_A_MINUTE, eager = 0, Client(REMOTE_ADDR="192.0.2.9", headers={"Authorization": "Bearer any"})
    with capped(megabytes=200, seconds=5):
        assert {eager.get("/api/v1/me").status_code for _ in range(200)} == {429}
