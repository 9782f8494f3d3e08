from datetime import timedelta

import pytest
from django.conf import settings
from django.utils import timezone

from encoding.actions import forecasts, schemas
from encoding.encoder.fields import Field
from encoding.models import Forecast
from linkage.forecast import advice, answer, tasks
from projects.errors import RefusedError
from tests.pprl_site.browsing import Visitor
from tests.world import FIELDS, signed_in, with_token


@pytest.fixture(autouse=True)
def no_advice(monkeypatch):
    monkeypatch.setattr(answer, "GOOD_ENOUGH", 0)


@pytest.fixture
def usual_errors_only(monkeypatch):
    monkeypatch.setattr(answer, "NOISES", {"usual": 1.0})


def question(*records, completeness=None, names=None):
    about = {"custodian": "North", "completeness": completeness, "names": names or {}}
    files = [about | {"records": each} for each in records]
    return {"fields": [*FIELDS], "population": max(records), "rarity_limit": 0.1, "files": files}


def test_gaps_and_errors_lower_the_forecast():
    whole = answer.forecast(question(1500, 1500))
    gappy = answer.forecast(question(1500, 1500, completeness={Field.BIRTH_DATE: 0.4, Field.POSTCODE: 0}))
    assert (whole["records"], whole["smaller_by"], whole["without_profile"]) == ([1500, 1500], 1, 2)
    assert whole["usual"]["recall"] > whole["messy"]["recall"] > 0.85
    assert whole["usual"]["recall"] > gappy["usual"]["recall"] + 0.03
    assert 0 < whole["usual"]["exposed"] <= whole["usual"]["pairs_per_record"] < 0.5


def test_exposure_does_not_fall_because_the_rehearsal_is_smaller(usual_errors_only, monkeypatch):
    whole = answer.forecast(question(5000, 5000))["usual"]["exposed"]
    monkeypatch.setattr(answer, "MOST_RECORDS", 2000)
    assert answer.forecast(question(5000, 5000))["usual"]["exposed"] == pytest.approx(whole, rel=0.35)


def test_a_file_with_birth_years_alone_keeps_them(usual_errors_only):
    without, with_years = (
        answer.forecast(question(1000, 1000, completeness={Field.BIRTH_DATE: 0, Field.BIRTH_YEAR: share}))
        for share in (0, 1)
    )
    assert without["usual"]["recall"] < with_years["usual"]["recall"]


def test_large_files_are_rehearsed_smaller_and_the_page_says_so(world, monkeypatch):
    monkeypatch.setattr(answer, "MOST_RECORDS", 2000)
    browser = signed_in(world.coordinator)
    typed = {"held": FIELDS, "population": 50_000, "stand_ins": "Ward Nine", "forecast": ""}
    url = browser.post(world.url("encoding:change_schema"), typed).url
    assert "updates by itself" in browser.get(url).text
    assert "HX-Refresh" not in browser.get(url, headers={"HX-Request": "true"})
    tasks.work()
    assert "HX-Refresh" in browser.get(url, headers={"HX-Request": "true"})
    page = browser.get(url).text
    assert all(text in page for text in ("people are invented", "2,000 records in all", "50 times as large"))
    assert "not a rate of re-identification" in page

    assert world.project.epochs.latest().schema.population == 1000
    draft = browser.get(world.url("encoding:change_schema"), {"forecast": Forecast.objects.get().pk}).text
    assert all(text in draft for text in ('value="50000"', "Ward Nine"))


def test_custodians_see_the_forecast_of_the_schema_in_use_until_a_profile_outdates_it(world):
    def shown():
        return "people are invented" in signed_in(world.south.member).get(world.url("encoding:schema")).text

    world.north.send_profile()
    signed_in(world.coordinator).post(world.url("encoding:request_forecast"))
    tasks.work()
    assert Forecast.objects.get().result["records"] == [1000, 120]
    assert shown()
    world.south.send_profile()
    assert not shown()


def test_a_question_is_asked_once_and_one_at_a_time(world):
    first = forecasts.request_forecast(FIELDS, 1000, by=world.coordinator)
    assert forecasts.request_forecast(FIELDS, 1000, by=world.coordinator) == first
    with pytest.raises(RefusedError, match="under way"):
        forecasts.request_forecast(FIELDS, 2000, by=world.coordinator)
    assert len(world.audited("forecast.requested")) == 1


def test_a_forecast_whose_worker_died_fails_and_can_be_asked_for_again(world):
    first = forecasts.request_forecast(FIELDS, 1000, by=world.coordinator)
    assert (forecasts.claim_forecast(), forecasts.claim_forecast()) == (first, None)
    Forecast.objects.update(started_at=timezone.now() - timedelta(hours=1))
    tasks.work()
    assert "The worker stopped" in signed_in(world.coordinator).get(first.get_absolute_url()).text
    assert forecasts.request_forecast(FIELDS, 1000, by=world.coordinator) != first


THIN = [Field.GIVEN_NAME, Field.SURNAME, Field.BIRTH_YEAR]


def test_the_forecast_follows_how_common_the_profiles_names_are(usual_errors_only):
    one_in_ten = {atom: [0] * 12 + [1000] for atom in ("given", "surname")}
    usual, crowded = (
        answer.forecast(question(1000, 1000, names=names) | {"fields": THIN})["usual"] for names in (None, one_in_ten)
    )
    assert usual["recall"] > 0.8 > 0.5 > crowded["recall"]


def test_advice_ranks_fields_by_their_gain_with_the_gaps_that_the_profiles_show():
    def advised(completeness):
        asked = question(1000, 1000, completeness=completeness) | {"fields": THIN, "population": 1_000_000}
        return {each["field"]: each for each in advice.advise(asked, asked["files"])}

    full, gappy = advised({Field.PHONE: 1, Field.IDENTIFIER: 0}), advised({Field.PHONE: 0.4})
    gains = [each["f1_gain"] for each in full.values()]
    assert gains == sorted(gains, reverse=True)
    assert full.keys().isdisjoint(THIN)
    assert full["birth_date"]["f1_gain"] > full["middle_name"]["f1_gain"]
    assert full["phone"]["f1_gain"] > 2 * gappy["phone"]["f1_gain"]
    assert [(full[name]["held_by"], full[name]["is_shared"]) for name in ("phone", "identifier")] == [
        (["North", "North"], True),
        ([], False),
    ]


def test_only_the_coordinator_is_told_who_holds_the_field_that_would_help(world, monkeypatch):
    monkeypatch.setattr(answer, "GOOD_ENOUGH", 2)
    schemas.change_schema(THIN, 1_000_000, by=world.coordinator)
    for party in world.parties:
        party.send_profile()
    browser = signed_in(world.coordinator)
    url = browser.post(world.url("encoding:request_forecast")).url
    tasks.work()
    assert "<strong>Already held</strong> by North, South" in browser.get(url).text
    page = signed_in(world.south.member).get(world.url("encoding:schema")).text
    assert ("people are invented" in page, "What would help" in page) == (True, False)

    pk = Forecast.objects.get().pk
    listed = with_token(world.coordinator).get(world.url("api:forecast", pk)).json()["advice"]
    assert next(each["held_by"] for each in listed if each["field"] == "birth_date") == ["North", "South"]
    editor = browser.get(world.url("encoding:change_schema"), {"forecast": pk, "add": "birth_date"})
    assert editor.context["form"].initial["held"] == (Field.GIVEN_NAME, Field.SURNAME, Field.BIRTH_DATE)


@pytest.mark.usefixtures("database_beside_playwright")
def test_the_advice_is_accessible_and_fits_a_phone(browser, live_server, world):
    asked = forecasts.request_forecast(THIN, 1000, by=world.coordinator)
    figures = dict.fromkeys(("precision", "recall", "unlinkable", "exposed", "pairs_per_record"), 0.5)
    change = {"recall_gain": 0.123, "precision_gain": -0.004, "rarity_limit": 0.3, "label": Field.IDENTIFIER.label}
    changes = [change | {"field": "identifier", "held_by": ["North", "South"], "is_shared": True}, change]
    result = {"records": [1000, 1000], "total": 2000, "usual": figures, "messy": figures, "advice": changes}
    forecasts.finish_forecast(asked, result)
    visitor, cookie = Visitor(browser, set()), signed_in(world.coordinator).cookies[settings.SESSION_COOKIE_NAME]
    visitor.page.context.add_cookies([{"name": cookie.key, "value": cookie.value, "url": live_server.url}])
    visitor.page.goto(live_server.url + asked.get_absolute_url())
    visitor.see("Raise the rarity limit to 0.3")
    visitor.look("advice")
