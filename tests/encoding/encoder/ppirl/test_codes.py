"""Name codes and geocodes. The places are invented."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from encoding.encoder.errors import EncoderError
from encoding.encoder.ppirl.places import Miss, Places
from encoding.encoder.ppirl.sounds import name_code
from linkage.synthetic.patients import names

TABLE = """geocode,upazila,district
100104,Belnagar,Talpur
100108,Talpur Sadar,Talpur
100112,Dakshin Belnagar,Talpur
100116,Jamhat,Talpur
100116,Old Jamtola,Talpur
200205,Jamhat,Nil Bazar
200209,Meghkandi,Nil Bazar
200213,Talpur,Nil Bazar
"""
ADDRESSES = {
    "Char Para, Belnagar, Talpur": "100104",
    "char para belnagar TALPUR-3401": "100104",
    "Belnagar Upazila, Talpur District, Bangladesh": "100104",
    "চর পাড়া, বেলনগর, তালপুর": "100104",
    "Belnogor, Talpore": "100104",
    "Dakshin Belnagar, Talpur": "100112",
    "Sadar, Talpur": "100108",
    "Old Jamtola, Talpur": "100116",
    "Jamhat, Nilbazar": "200205",
    "Jamhat, Nil Bazar, Talpur": "200205",  # a division's name, and the wrong one
    "Dist: Talpur, Thana: Jamhat, Vill: Belnagar": "100116",
    "Char Para, Meghkandi": "200209",
    "Char Para, Jamhat": Miss.AMBIGUOUS,
    "Char Para, Talpur": Miss.UNKNOWN,  # a district too
    "Meghkandi, Talpur": Miss.UNKNOWN,
    "Meghkandi, Somewhere": Miss.UNKNOWN,
    "Vill: Meghkandi": Miss.UNKNOWN,
}


@pytest.mark.parametrize(
    ("code", "spellings"),
    [
        ("JKR HSN", ["Md. Zakir Hossain", "Mohammad Jakir Hosen", "মোঃ জাকির হোসেন", "মোহাম্মদ যাকির হোসাইন"]),
        ("CDR", ["Chowdhury", "Choudhuri", "চৌধুরী"]),
        ("HSN", ["Hasan", "Hossain"]),
        ("RM", ["Rahim", "Rahima"]),
        ("JSM ADN", ["Jasim Uddin", "Jashimuddin", "জসিমউদ্দিন", "জসীমুদ্দীন"]),
        ("MD", ["Mohammad", "Md."]),
    ],
)
def test_spellings_of_a_name_share_its_code(code, spellings):
    assert {" ".join(name_code(name)) for name in spellings} == {code}


def test_nearly_every_listed_name_has_one_code_in_both_scripts():
    listed = names.MEN + names.WOMEN + names.HINDU_MEN + names.MENS_LAST + names.WOMENS_LAST + names.HINDU_LAST
    same = [name_code(bengali) == name_code(spelling) for bengali, *spellings in listed for spelling in spellings]
    assert sum(same) > 0.97 * len(same)
    assert len({tuple(name_code(word[0])) for word in listed}) > 0.75 * len(listed)


@given(st.text(max_size=40))
def test_any_text_has_a_code_of_capitals_and_a_geocode_from_the_table(text):
    assert all(code.isascii() and code.isupper() for code in name_code(text))
    assert (places := Places(TABLE)).geocode(text) in {*places.codes, *Miss}


@pytest.mark.parametrize(
    "table", [TABLE, TABLE.replace(",", "\t"), TABLE.replace(",", ";").replace("geocode", '"Geo code"') + "\n;;\n"]
)
def test_an_address_gets_its_geocode_and_is_never_guessed(table):
    assert {address: Places(table).geocode(address) for address in ADDRESSES} == ADDRESSES


@pytest.mark.parametrize(
    ("table", "fault"),
    [
        ("name,phone\nRina,017", "must start with a header"),
        (f"{TABLE}300101,Fulhat", "Line 10 .* lacks"),
        (f"{TABLE}30101,Fulhat,Panpur", "line 10 .* leading zero"),
        (f"{TABLE}#VALUE,Fulhat,Panpur", "line 10 .* must be digits"),
        ("geocode,upazila,district", "no rows"),
    ],
)
def test_a_faulty_table_is_refused_by_its_line(table, fault):
    with pytest.raises(EncoderError, match=fault):
        Places(table)
