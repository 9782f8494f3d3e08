"""A queue written out in full. "N1-S2" is the pair of North's first record and South's second."""

from uuid import NAMESPACE_OID, uuid5

from linkage.review import actions
from linkage.review.models import Pair, Queue
from projects import actions as people
from tests.world import invitation_of, make_user

EVIDENCE = {
    "columns": ["given_name", "surname", "sex", "birth_year", "birthday", "postcode"],
    "levels": ["similar", "same", "same", "same", "different", "missing"],
    "tags": 2,
    "score": None,
}


def add_reviewer(world, name):
    user = make_user(f"{name}@{world.domain}")
    people.accept_invitation(invitation_of(people.invite(user.email, "reviewer", by=world.coordinator)), by=user)
    return user.memberships.get()


def enqueue(world, names, evidence=EVIDENCE):
    """In this order, behind those that are there. Returns the pairs."""
    custodians = {party.member.custodian.name[0]: party.member.custodian_id for party in world.parties}
    pairs = []
    for rank, name in enumerate(names, world.project.pairs.count()):
        (one, first), (other, second) = sorted(
            (custodians[record[0]], uuid5(NAMESPACE_OID, record)) for record in name.split("-")
        )
        key = {"first_custodian_id": one, "first_pseudonym": first}
        key |= {"second_custodian_id": other, "second_pseudonym": second}
        facts = {"run_number": 1, "evidence": evidence, "probability": 0.4321, "gain": 0.4321, "rank": rank}
        pairs.append(Pair(project=world.project, **key, **facts))
    Queue.objects.get_or_create(project=world.project)
    return Pair.objects.bulk_create(pairs)


def lone_pairs(count, start=0):
    return [f"N{number}-S{number}" for number in range(start, start + count)]


def answer(reviewer, *verdicts, note=""):
    """Answers the next pairs, hands the one after them back, and returns those that were answered."""
    answered = []
    for verdict in verdicts:
        answered.append(actions.take_pair(by=reviewer))
        actions.answer_pair(answered[-1].pk, verdict, note, by=reviewer)
    actions.release_pair(by=reviewer)
    return answered


def states(*pairs):
    """Each pair's concern or else its state, followed by + for one person and - for two."""
    now = Pair.objects.in_bulk([pair.pk for pair in pairs])
    marks = {True: "+", False: "-", None: ""}
    return " ".join(f"{now[pair.pk].concern or now[pair.pk].state}{marks[now[pair.pk].same]}" for pair in pairs)
