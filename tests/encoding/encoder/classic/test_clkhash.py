import json
from pathlib import Path

import pytest

from benchmarks import same_as_clkhash
from encoding.encoder.classic.clkhash.spec import read_spec
from encoding.encoder.errors import EncoderError
from tests import peers
from tests.encoding.encoder.classic.linkage_schemas import DIGITS, PAIRS, TEXT, document, feature

ID = {"identifier": "id", "ignored": True}
NAME = feature("name", TEXT, PAIRS, {"bitsPerFeature": 22})
BORN = feature("dob", {"type": "date", "format": "%d/%m/%Y"}, DIGITS, {"bitsPerToken": 2})
SMALL = document([ID, NAME, BORN], l=128)
ZOE = "5kAJ4iEBTYUBhwARQAgAFA=="


def older(name, form, **hashing):
    return {"identifier": name, "format": form, "hashing": hashing}


@pytest.fixture
def hashed(command, monkeypatch):
    def run(schema, data, *more, secret="secret", status=0):
        monkeypatch.setenv("VEILMATCH_SECRET", secret)
        Path("schema.json").write_text(schema)
        Path("data.csv").write_bytes(data if isinstance(data, bytes) else data.encode())
        printed = command("hash data.csv --schema schema.json --out clks.json", *more, status=status)
        return printed if status else json.loads(Path("clks.json").read_bytes())["clks"]

    return run


@pytest.mark.parametrize(
    ("schema", "secret", "row", "clk"),
    [
        (SMALL, "secret", "7,Zoë,9/3/1984", ZOE),
        (
            document(
                [
                    ID,
                    older("name", TEXT, ngram=2, strategy={"numBits": 22}),
                    older("dob", BORN["format"], ngram=1, positional=True, strategy={"k": 2}),
                ],
                version=2,
                l=128,
            ),
            "secret",
            "7,Zoë,9/3/1984",
            ZOE,
        ),
        (
            document(
                [
                    feature(
                        "age",
                        {"type": "integer"},
                        {"type": "numeric", "thresholdDistance": 8, "resolution": 2},
                        {"bitsPerToken": 5},
                        hash={"type": "doubleHash", "prevent_singularity": True},
                    ),
                    feature(
                        "sex",
                        {"type": "enum", "values": ["F", "M"]},
                        {"type": "exact"},
                        {"bitsPerToken": 6},
                        hash={"type": "doubleHash"},
                        missingValue={"sentinel": "", "replaceWith": "U"},
                    ),
                ],
                l=60,
                xor_folds=1,
                kdf={"type": "HKDF", "hash": "SHA512", "salt": "c2FsdA==", "info": "aW5mbw==", "keySize": 32},
            ),
            "key3",
            "021,",
            "AAiVOaJQMFA=",
        ),
        (
            document(
                [
                    older("x", TEXT, ngram=2, weight=0),
                    older("city", TEXT | {"encoding": "utf-16"}, ngram=1, weight=0.5),
                ],
                version=1,
                l=256,
                k=69,
                hash={"type": "blakeHash"},
            ),
            "sécret",
            "skip,Ås",
            "qQuwEBAQNDAAC0DAwqQQMxgEVJgAAAAhAAAUCKqEYEg=",
        ),
    ],
)
def test_the_bits_are_clkhashs(hashed, schema, secret, row, clk):
    assert hashed(schema, row, "--header", "none", secret=secret) == [clk]


def test_the_file_is_written_as_anonlink_client_writes_it(hashed):
    hashed(SMALL, "id,name,dob\n" + "7,Zoë,9/3/1984\n" * 2)
    assert Path("clks.json").read_text() == json.dumps({"clks": [ZOE, ZOE]})


@pytest.mark.parametrize(
    "data",
    [
        "id,name,dob\r\n7,Zoë,9/3/1984\r\n\r\n".encode("utf-8-sig"),
        "id\tname\tdob\n7\tZoë\t9/3/1984".encode("utf-16"),
        '"id";"name";"dob"\n"7";"Zoë";"09/03/1984"\n'.encode(),
    ],
)
def test_however_the_file_was_saved_the_clks_are_the_same(hashed, data):
    assert hashed(SMALL, data, secret=" secret\r\n") == [ZOE]


def test_cells_are_not_trimmed(hashed):
    assert len({*hashed(SMALL, "a,b,c\n7,Zoë,9/3/1984\n7, Zoë,9/3/1984\n7,Zoë ,9/3/1984", "--header", "skip")}) == 3


def test_all_bad_cells_are_named_by_line_and_none_is_quoted(hashed):
    strict = document([ID, NAME | {"format": TEXT | {"encoding": "ascii", "maxLength": 6}}, BORN])
    rows = "id,name,dob\n1,Orla,31/2/1984\n2,Tobiah Marsk,1/2/1984\n3,Renée,\n"
    said = hashed(strict, rows, status=1)
    assert '"name" should hold at most 6 characters, on line 3' in said
    assert '"name" should hold only ascii characters, on line 4' in said
    assert '"dob" should hold a date in the form %d/%m/%Y, on lines 2, 4' in said
    assert not any(cell in said for cell in ("Orla", "1984", "Marsk", "Ren"))
    assert not Path("clks.json").exists()
    assert hashed(strict, "id,name,dob\n2,Tobiah Marsk,1/2/1984", "--no-validate")


@pytest.mark.parametrize(
    ("data", "words"),
    [
        ("7,Zoë,9/3/1984\n", 'Column 1 of the header should be "id"'),
        ("id,name,dob\n7,Zoë,9/3/1984\n8,Zoë\n", "Line 3 has 2 values"),
        ("id,name,dob\n", "no records"),
        ("", "no records"),
        ('{"clks": []}', "holds CLKs already"),
    ],
)
def test_a_file_that_does_not_fit_is_refused(hashed, data, words):
    said = hashed(SMALL, data, status=1)
    assert words in said
    assert "Zoë" not in said


@pytest.mark.parametrize(
    ("schema", "words"),
    [
        ("[1", "not a JSON object"),
        (document([NAME], version=4), "version must be from 1 to 3"),
        (document([NAME], l=1000), "clkConfig.l must be a power of two"),
        (document([NAME], l=1 << 16, xor_folds=1), "at most 65,536 before it is folded"),
        (document([NAME] * 64), "features must be at most 63"),
        (document([NAME], kdf={"type": "HKDF", "keySize": 65}), "keySize must be at most 64"),
        (document([ID, feature("a", TEXT, {"type": "ngram"}, {"bitsPerToken": 1})]), r"\[1\].hashing.comparison.n is"),
        (document([feature("a", TEXT, PAIRS, {"k": 1})]), "either bitsPerToken or bitsPerFeature"),
        (document([NAME | {"format": TEXT | {"pattern": "("}}]), "not a regular expression"),
    ],
)
def test_a_wrong_schema_is_refused_with_its_place(schema, words):
    with pytest.raises(EncoderError, match=words):
        read_spec(schema)


def test_a_misspelt_key_has_no_effect_and_gets_a_warning(hashed):
    misspelt = document([ID, NAME, BORN], l=128, xorFolds=1)
    assert hashed(misspelt, "id,name,dob\n7,Zoë,9/3/1984") == [ZOE]
    assert read_spec(misspelt).warnings == ("xorFolds has no effect, here or in clkhash. Write xor_folds.",)


def test_block_ids_join_the_clks_that_they_were_made_for(command):
    Path("clks.json").write_text(json.dumps({"clks": [ZOE] * 3}))
    for count, status in ((2, 1), (3, 0)):
        blocks = {"blocks": {"2": ["a", 7], "0": ["a"]}, "meta": {"source": {"clk_count": [count]}}}
        Path("blocks.json").write_text(json.dumps(blocks))
        command("add-blocks clks.json blocks.json --out both.json", status=status)
    assert json.loads(Path("both.json").read_text()) == {"clknblocks": [[ZOE, "a"], [ZOE], [ZOE, "a", 7]]}


def test_clkhash_itself_agrees_on_random_schemas(tmp_path):
    found = same_as_clkhash.compare(peers.program("python"), 60, tmp_path)
    assert {verdict for _, verdict in found} == {"Same bytes", "Both refuse"}
