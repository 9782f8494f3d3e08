"""The site as a relay: who may do what and when, what it keeps, and what it records."""

from datetime import timedelta
from io import BytesIO

import pytest
from django.utils import timezone

from encoding.actions import epochs
from encoding.encoder.extract import load_extract
from encoding.encoder.intersection.messages import MAX_MESSAGE_BYTES
from encoding.encoder.intersection.party import Party
from encoding.encoder.intersection.people import People
from linkage.intersection import actions, tasks
from linkage.retention.destruction import destroy
from pprl_site.task_list import tasks_for
from projects.errors import RefusedError
from tests.world import FIELDS, signed_in, with_token


def propose(world, level="count", both_learn=True, **terms):
    return actions.propose_exchange(world.south.member.custodian, level, both_learn, **terms, by=world.north.member)


def message_of(side, exchange):
    exchange.refresh_from_db()
    party = Party(side.encoder(), exchange.terms)
    party.consent()
    turn = party.receive(actions.download_message(exchange.number, by=side.member)[1] if exchange.sent else None)
    reply = party.take(turn, People.of(load_extract(side.file, FIELDS).records, party.recipes))[1]
    party.write(sink := BytesIO(), turn, reply)
    return sink.getvalue()


def send(world, side, data, **extra):
    return with_token(side.member).post(world.url("api:exchange_message", 1), data, "application/octet-stream", **extra)


def refusal(response):
    return response.json()["error"]["message"]


def statuses(world):
    members = world.north.member, world.south.member, world.coordinator
    return [task.status for me in members for task in tasks_for(me) if task.title.startswith("Exchange")]


def test_turns_alternate_and_the_site_holds_only_the_latest_message(world):
    exchange, finish = propose(world.agree()), world.url("api:finish_exchange", 1)
    for side, other in [(world.north, world.south), (world.south, world.north), (world.north, world.south)]:
        assert statuses(world) == [*("yours" if each is side else "waiting" for each in world.parties), "waiting"]
        data = message_of(side, exchange)
        assert "is waiting for" in refusal(send(world, other, data))
        assert "still needs your message" in refusal(with_token(side.member).post(finish))
        assert send(world, side, data).json()["turn"]["name"] == other.member.custodian.name
        assert [path.read_bytes() for path in world.stored()] == [data]
    assert "has all its messages" in refusal(send(world, world.south, data))
    assert with_token(world.south.member).post(finish).json()["state"] == "finished"
    assert not world.stored() and not statuses(world)
    assert [details["message"] for _, details in world.audited("exchange.message_sent")] == [1, 2, 3]
    assert [details["custodian"] for _, details in world.audited("exchange.message_downloaded")] == ["South", "North"]
    assert [actor for actor, _ in world.audited("exchange.finished")] == ["south@example.org"]


def test_a_wrong_file_or_an_earlier_message_is_refused_and_not_kept(world):
    exchange = propose(world.agree())
    question = message_of(world.north, exchange)
    assert "not a Veilmatch sealed file" in refusal(send(world, world.north, world.north.file.read_bytes()))
    assert "cut off" in refusal(send(world, world.north, question[:-1]))
    assert "limit of 400 MB" in refusal(send(world, world.north, b"x", CONTENT_LENGTH=str(MAX_MESSAGE_BYTES + 1)))
    assert not world.stored()
    send(world, world.north, question)
    send(world, world.south, answer := message_of(world.south, exchange))
    assert "not message 3 of exchange 1" in refusal(send(world, world.north, question))
    large = BytesIO(bytes(3 * 10**6))  # past the limit of other forms
    page = signed_in(world.north.member).post(exchange.get_absolute_url(), {"file": large})
    assert "not a Veilmatch sealed file" in page.text
    assert [path.read_bytes() for path in world.stored()] == [answer]


def test_a_proposal_needs_agreed_keys_and_for_ids_a_set_up_that_allows_them(world):
    client, url = with_token(world.north.member), world.url("api:exchanges")

    def post(**terms):
        usual = {"other": world.south.member.custodian_id, "level": "count", "both_learn": False}
        return client.post(url, usual | terms, "application/json")

    assert "confirmed the safety code" in refusal(post())
    world.agree()
    assert "does not let a custodian learn which" in refusal(post(level="ids"))
    assert "another custodian" in refusal(post(other=world.north.member.custodian_id))
    assert "must be one of: all, slk" in refusal(post(key="surname"))
    assert post().json()["keys"] == ["slk"]
    assert "still under way" in refusal(post())
    assert client.post(world.url("api:decline_exchange", 1)).json()["outcome"] == "North closed it."
    world.set_up(shows_links=True)
    assert "must first sign off" in refusal(post(level="ids"))
    world.sign_off()
    every = [key["name"] for key in client.get(world.url("api:match_keys")).json()["results"]]
    assert post(level="ids").json()["keys"] == every and len(every) == 6
    assert [details["level"] for _, details in world.audited("exchange.proposed")] == ["count", "ids"]


def test_a_third_custodian_cannot_see_or_close_an_exchange(world):
    third = with_token(world.add("West").member)
    propose(world.agree())
    assert third.get(world.url("api:exchanges")).json()["results"] == []
    assert third.get(world.url("api:exchange_message", 1)).status_code == 404
    assert third.post(world.url("api:decline_exchange", 1)).status_code == 404


def age(world):
    world.project.exchanges.update(created_at=timezone.now() - timedelta(days=31))


@pytest.mark.parametrize(
    "end, outcome",
    [
        (lambda world: actions.close_exchange(1, by=world.south.member), "South closed it"),
        (lambda world: actions.close_exchange(1, by=world.coordinator), "A coordinator closed it"),
        (lambda world: world.set_up(shows_links=False), "no longer lets"),
        (lambda world: world.project.setups.update(end_date="2020-01-01"), "end date"),
        (lambda world: epochs.renew_secret([], by=world.coordinator), "new epoch"),
        (age, "within 30 days"),
    ],
)
def test_however_an_exchange_ends_its_message_goes(world, end, outcome):
    exchange = propose(world.set_up(shows_links=True).agree(), "ids", key="slk")
    send(world, world.north, message_of(world.north, exchange))
    tasks.sweep()
    assert world.stored()
    end(world)
    with pytest.raises(RefusedError, match=outcome):
        actions.download_message(1, by=world.south.member)
    tasks.sweep()
    assert not world.stored()
    [(_, details)] = world.audited("exchange.closed")
    assert outcome in details["outcome"]


def test_destruction_closes_an_exchange_and_counts_its_message(world):
    exchange = propose(world.agree())
    send(world, world.north, message_of(world.north, exchange))
    assert destroy(world.project, goes_on=False)["Sealed messages of set intersections"] == 1
    assert not world.stored() and not world.project.exchanges.get().is_open
