"""Files as Bangladeshi hospitals keep them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from encoding.encoder.cleaning.ages import whole_years, year_of_birth, years_of
from encoding.encoder.cleaning.places import split_address
from encoding.encoder.cleaning.text import Flaw, fold, latin
from encoding.encoder.extract import load_extract
from encoding.encoder.mapping import Mapping
from encoding.encoder.questions import Question


@pytest.mark.parametrize(
    ("written", "spelled"),
    [
        ("রহমান", "rahman"),
        ("করিম", "karim"),
        ("আকবর", "akbar"),
        ("চন্দ্র", "chandra"),
        ("বিশ্বাস", "bishwas"),
        ("মোঃজাকির", "md jakir"),
        ("আনো\u09dfার", "anowar"),
        ("আন\u09c7\u09beয\u09bcার", "anowar"),  # the same, as another keyboard stores it
        ("শাহ্\u200c আলম", "shah alam"),
    ],
)
def test_bengali_gets_the_vowels_that_it_leaves_unwritten(written, spelled):
    assert fold(written) == spelled


@given(st.text(st.characters(min_codepoint=0x980, max_codepoint=0x9FF) | st.sampled_from(" .:\u200d")))
def test_any_bengali_text_becomes_ascii(text):
    assert latin(text).isascii()


@pytest.mark.parametrize(
    ("age", "years"),
    [
        *[("7 Y 4 M", 7), ("11 Y 6 M", 12), ("3 D", 1), ("9 M", 1), ("10 Y 6 M", 11)],
        *[("7y4m", 7), ("45 yrs.", 45), ("45 years old", 45), ("45.0", 45), ("৭ বছর ৮ মাস", 8), ("৪৫", 45)],
    ],
)
def test_an_age_is_rounded_to_whole_years(age, years):
    assert whole_years(years_of(age)) == years


@pytest.mark.parametrize("age", ["4O", "7 4", "4 M 7 Y", "20-30", "-3", "121", "adult", "7 Y x", "1984"])
def test_what_is_no_age_is_a_bad_value(age):
    assert year_of_birth(age, "2020", "03") == (Flaw.INVALID, "")


def test_months_settle_the_birth_year():
    assert [year_of_birth(age, "2020", "03")[1] for age in ("7 Y 1 M", "7 Y 4 M", "3 D")] == ["2013", "2012", "2020"]


def test_an_age_without_a_date_is_asked_about_and_not_dropped(table, cleaned):
    path = table(name=["Rina Akter"], age=["30 Y"])
    with pytest.raises(Question, match="which year"):
        load_extract(path)
    assert cleaned(path, mapping=Mapping(age_year=2020))["birth_year"] == ["1990"]


def test_among_several_dates_an_age_goes_with_the_visit(table, cleaned):
    path = table(name=["Rina Akter"], age=["30"], export_date=["2024-12-01"], admission_date=["2020-12-01"])
    assert cleaned(path)["birth_year"] == ["1990"]


def test_a_file_that_is_all_in_bengali_needs_no_mapping(table, cleaned):
    row = {
        "রোগীর নাম": "মোছাঃ রহিমা খাতুন",
        "লিঙ্গ": "মহিলা",
        "বয়স": "৩০ বছর",
        "তারিখ": "২০২০-১২-২৫",
        "মোবাইল নম্বর": "০১৭০০-০০০১২৩",
        "ঠিকানা": "গ্রামঃ চর পাড়া, ডাকঘরঃ হাট, উপজেলাঃ বেলনগর, জেলাঃ তালপুর",
    }
    found = {part: values[0] for part, values in cleaned(table(**{name: [cell] for name, cell in row.items()})).items()}
    assert [found[part] for part in ("given_name", "surname", "sex", "birth_year", "phone", "road", "town")] == [
        *("rahima", "khatun", "f", "1990", "700000123", "char para", "belnagar")
    ]


def test_mohammad_is_a_title_only_in_a_column_that_shows_the_custom(table, cleaned):
    names = ["Md. Kamal Mia", "Mohammad Kamal Mia", "মোঃ কামাল মিয়া", "Kamal Mia", "Most. Kamal Mia", "MD KAMAL"]
    found = cleaned(table(full_name=names))
    assert (set(found["given_name"]), found["surname"]) == ({"kamal"}, ["mia"] * 5 + [""])
    elsewhere = cleaned(table(full_name=["Mohammad Kamal Mia", *(f"Ann {letter}ray" for letter in "BCDFG")]))
    assert elsewhere["given_name"][0] == "mohammad"


@pytest.mark.parametrize(
    ("address", "number", "road"),
    [
        ("Char Para, Belnagar, Talpur", "", "char para"),
        ("Char Para, Belnagar, Talpur, Purba, Bangladesh", "", "char para"),
        ("Char Para, Belnagar", "", "char para"),
        ("Vill: Char Para P.O: Hat P.S: Belnagar Dist: Talpur", "", "char para"),
        ("Vill- Char Para, PO+PS- Belnagar, Dist- Talpur", "", "char para"),
        ("House # 12, Road # 5, Belnagar, Talpur", "12", "road 5"),
    ],
)
def test_the_upazila_is_the_town_however_an_address_is_laid_out(address, number, road):
    assert split_address(address)[1:4] == (number, road, "belnagar")
