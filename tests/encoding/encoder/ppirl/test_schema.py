import hmac
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from encoding.encoder.errors import EncoderError
from encoding.encoder.fields import Field
from encoding.encoder.keyfile import KeyFile
from encoding.encoder.mapping import Mapping
from encoding.encoder.ppirl.generalising import first_passed, group_sizes
from encoding.encoder.profile import profile
from encoding.encoder.progress import silent
from encoding.encoder.records import Column
from encoding.encoder.rehearsal import agree, encode_in_order
from encoding.encoder.schema import TEMPLATES, Schema, design
from encoding.encoder.shared_profile import SharedProfile, share
from linkage.engine.ppirl import likeness, similarity
from linkage.rehearsal.unit import Unit
from linkage.synthetic.patients import write_patients
from tests.encoding.encoder.ceremony import PASSPHRASE
from tests.encoding.encoder.page_driver import EncoderPage
from tests.encoding.encoder.ppirl.test_codes import TABLE
from tests.encoding.encoder.test_page import html  # noqa: F401

KEY = b"test-key"
HEADER = "record_id,name,sex,birth_year,phone,upazila,district"
ZAKIR = "Md. Zakir Hossain,M,1980,01700000123,Jamhat,Talpur"


def ppirl(fields=TEMPLATES["PPiRL"], small_groups=(), **options):
    return design("ppirl", fields, 1000, options={"places": TABLE, "k": 2} | options, small_groups=small_groups)


@pytest.fixture
def load(tmp_path):
    def load(schema, *lines, repeats=False):
        path = tmp_path / "patients.csv"
        path.write_text("\n".join([HEADER, *(f"r{number},{line}" for number, line in enumerate(lines))]), "utf-8")
        return schema.load(path, Mapping(repeats=repeats), silent)

    return load


def rows_of(schema, extract, key=KEY):
    return encode_in_order(extract.records.one_each, schema, shared_key=key, own_key=KEY)[0]


def keyed(member, token):
    return int.from_bytes(hmac.digest(KEY, f"{member}\x1f{token}".encode(), "sha256")[:8])


@pytest.mark.parametrize(
    ("level", "band", "phone", "place"),
    [(1, 396, "7000001", "100116"), (2, 198, "70000", "1001"), (3, 99, "700", "10")],
)
def test_a_row_holds_only_keyed_codes_and_generalised_values(load, level, band, phone, place):
    schema = ppirl(level=level)
    extract = load(schema, ZAKIR, "মোঃ জাকির হোসেন,পুরুষ,১৯৮৪,+৮৮০১৭০০০০০১৯৯,জামহাট,তালপুর")
    first, second = ([row[name].tolist() for name in row.dtype.names[1:]] for row in rows_of(schema, extract))
    names = sorted([keyed("name", "JKR"), keyed("name", "HSN"), 0, 0, 0], reverse=True)
    bands = [keyed("band", band), keyed("band", band + 1)]
    assert first == second == [names, [keyed("phone", phone)], bands, [keyed("place", place)], [keyed("sex", "m")]]
    assert not set(rows_of(schema, extract, b"another key")["name"].flat) & set(names[:2])


def test_similarity_is_the_weighted_mean_of_the_fields_that_both_have(load):
    later = ZAKIR.replace("1980", "1985")
    rows = rows_of(schema := ppirl(level=1), load(schema, ZAKIR, ZAKIR, later, later.replace("01700000123", "")))
    assert similarity(likeness(rows[[0, 0, 0]], rows[1:])) == pytest.approx([1, 0.925, 0.9])
    assert similarity(likeness(rows[2:], rows[:2])) == pytest.approx([0.925, 0.9])


def test_the_ladder_is_climbed_to_the_first_level_at_which_all_pass():
    people = [(27, "2602"), (60, "3042"), (50, "3021"), (35, "2616")]
    shares = []
    for width, digits in [(1, 4), (10, 3), (20, 2), (40, 2)]:
        labels = Column.of(str(age // width) for age, _ in people), Column.of(code[:digits] for _, code in people)
        shares.append(np.mean(group_sizes(labels, 4) < 2))
    assert first_passed([shares, [0, 0, 0, 0]], 0) == 4

    def level(*counts, **options):
        return ppirl(small_groups=[(1000, {"2": each} if each else {}) for each in counts], **options).level

    assert [level((50, 0, 0)), level((50, 0, 0), (60, 50, 0)), level((900, 500, 100)), level(None)] == [1, 2, 3, 2]
    assert level((900, 500, 100), level=1) == 1


def test_no_label_is_sent_for_fewer_than_k_people(tmp_path):
    [file, _], table = write_patients(tmp_path, records=3000, noise=0.1)
    schema = design("ppirl", TEMPLATES["PPiRL"], 2000, options={"places": table.read_text("utf-8"), "level": 3})
    extract = schema.load(file, Mapping(repeats=True), silent)
    rows = rows_of(schema, extract)
    groups = Counter(zip(*(rows[name][:, 0].tolist() for name in ("sex", "band", "place")), strict=True))
    assert groups.pop((0, 0, 0)) == schema.small_groups(extract.records.one_each)["5"][2] > 0
    assert len(groups) > 30
    assert min(groups.values()) == 5


def test_an_update_sends_a_whole_group_once_it_is_large_enough(load, tmp_path):
    schema, unit = ppirl(level=1), Unit(tmp_path)
    custodian = agree(["north", "south"], schema)[0]
    places = []
    for lines in ([ZAKIR], [ZAKIR, "Kamal Mia,M,1981,01800000456,Jamhat,Talpur"]):
        with (path := unit.new_path()).open("wb") as sink:
            custodian.encode(load(schema, *lines).records, sink, manifest=unit.manifest("north"))
        unit.accept(path, custodian.received)
        places.append(unit.holding("north").read(np.arange(len(lines)))["place"].all(axis=1).tolist())
    assert places == [[False], [True, True]]


def test_the_profile_names_the_lines_that_got_no_geocode_and_no_value(load):
    schema = ppirl()
    extract = load(schema, ZAKIR, ZAKIR.replace("Talpur", ""), ZAKIR.replace("Jamhat", "Fulhat"), "Rina,F,,,,")
    report = profile(extract, schema)
    assert "fit several places in the project's table, which count as missing: 1, on line 3." in str(report)
    assert "name no place in the project's table, which count as missing: 1, on line 4." in str(report)
    assert (report.filled[Field.TOWN], report.unlinkable.tolist()) == (1, [5])
    assert "50% of the people are in groups too small" in str(report)
    assert "Fulhat" not in str(report)
    with pytest.raises(EncoderError, match="groups are not"):
        SharedProfile.from_dict(share(extract, report).to_dict() | {"small_groups": {"Fulhat": [0, 0, 0]}})


def test_the_table_and_the_level_are_signed_and_a_finer_level_needs_new_consent():
    schema, finer = ppirl(), ppirl(small_groups=[(1000, {"2": (0, 0, 0)})])
    assert len({schema.hash, finer.hash, ppirl(places=TABLE.replace("200209", "200210")).hash}) == 3
    assert Schema.from_dict(schema.to_dict()) == schema
    assert "could read it" in " ".join(schema.weakenings(None))
    assert "bands of 5" in finer.weakenings(schema)[0]
    assert not schema.weakenings(finer)
    with pytest.raises(EncoderError, match="level of generalisation"):
        Schema.from_dict(ppirl(level=3).to_dict() | {"level": 1})


def test_it_takes_what_it_can_use_of_the_fields():
    assert ppirl(TEMPLATES["minimal"]).fields == (Field.GIVEN_NAME, Field.SURNAME, Field.SEX, Field.BIRTH_YEAR)
    with pytest.raises(EncoderError, match="needs a name"):
        ppirl([Field.SURNAME, Field.POSTCODE])


def test_the_page_warns_and_uploads_as_the_command_does(browser, html, command, tmp_path):  # noqa: F811
    [_, data], table = write_patients(tmp_path / "set", records=300, noise=0.1)
    Path("one.csv").write_text("\n".join(data.read_text("utf-8").splitlines()[:25]), "utf-8")
    custodian = agree(["north", "south"], ppirl(places=table.read_text("utf-8"), level=3))[0]
    Path("key").write_bytes(KeyFile.lock(custodian.keys, PASSPHRASE, 10).to_bytes())
    Path("pack").write_bytes(custodian.received.to_bytes())
    command("encode one.csv --pack pack --key key --out upload")

    (folder := tmp_path / "page").mkdir()
    page = EncoderPage(browser.new_context(), html, folder)
    page.open_pack(Path("pack").read_bytes())
    page.shows("could read it")
    page.unlock("key")
    page.read_columns(Path("one.csv"))
    page.press("These are right")
    page.shows("People in groups of under 2")
    page.press("Continue")
    assert page.save("Encode and save").read_bytes() == Path("upload").read_bytes()
