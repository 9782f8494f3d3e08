"""Turning the pairs that a reviewer has marked into one request for each custodian."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from uuid import UUID

from django.db import transaction
from django.db.models import Sum

from encoding.encoder.disclosure.allowance import listed
from encoding.encoder.disclosure.batch import Level
from encoding.encoder.disclosure.request import MAX_PAIRS, Asked, cost_of, fields_of
from encoding.encoder.fields import Field
from linkage.disclosure import access
from linkage.disclosure.models import Batch, Item, Request
from linkage.review import actions as review
from linkage.review.access import check_reviewer
from linkage.review.models import Pair, Record
from projects import actions, audit
from projects.errors import RefusedError
from projects.models import Custodian, Membership, Project, Setup

from .cards import card_of

_WORTH_SEEING = (Level.SIMILAR, Level.DIFFERENT, Level.UNKNOWN)


@dataclass(frozen=True)
class Budget:
    """In values."""

    custodian: Custodian
    total: int
    sent: int
    asked: int  # and not yet answered

    @property
    def left(self) -> int:
        return max(self.total - self.sent - self.asked, 0)


def budgets(project: Project) -> list[Budget]:
    total, requests = project.setups.latest().disclosure_budget, Request.objects.filter(batch__project=project)
    sums = requests.order_by().values_list("custodian", "state").annotate(Sum("cost"))
    used = Counter({(custodian, state): cost for custodian, state, cost in sums})
    return [
        Budget(custodian, total, used[custodian.pk, Request.State.ANSWERED], used[custodian.pk, Request.State.OPEN])
        for custodian in actions.current_custodians(project)
    ]


def visible_budgets(member: Membership) -> list[Budget]:
    return [budget for budget in budgets(member.project) if member.custodian in (None, budget.custodian)]


@dataclass
class Plan:
    """What a batch would be, if it were asked for now."""

    pairs: list[Pair] = field(default_factory=list)
    wanted: dict[Record, set[Field]] = field(default_factory=lambda: defaultdict(set))
    costs: Counter[UUID] = field(default_factory=Counter)
    pointless: list[Pair] = field(default_factory=list)  # they differ in no field that may be disclosed
    too_dear: list[Pair] = field(default_factory=list)

    @property
    def marked(self) -> int:
        return len(self.pairs) + len(self.pointless) + len(self.too_dear)

    def records_of(self, custodian: UUID) -> tuple[Asked, ...]:
        """By pseudonym, so that the order tells the custodian nothing of the pairs."""
        names = sorted(name for owner, name in self.wanted if owner == custodian)
        return tuple(Asked(name, tuple(f for f in Field if f in self.wanted[custodian, name])) for name in names)


def plan(reviewer: Membership, most: int = MAX_PAIRS) -> Plan:
    """The most useful pairs first, while each custodian's budget lasts. A value that rivals share is asked for once."""
    setup, made = reviewer.project.setups.latest(), Plan()
    left = Counter({budget.custodian.pk: budget.left for budget in budgets(reviewer.project)})
    for pair in review.to_disclose(reviewer)[:most]:
        levels = levels_of(pair, setup)
        fields = {Field(name) for name in setup.disclosable if levels.get(name) in _WORTH_SEEING}
        costs = {record[0]: len(fields - made.wanted.get(record, set())) for record in pair.records}
        if not fields:
            made.pointless.append(pair)
        elif any(made.costs[custodian] + cost > left[custodian] for custodian, cost in costs.items()):
            made.too_dear.append(pair)
        else:
            made.pairs.append(pair)
            made.costs.update(costs)
            for record in pair.records:
                made.wanted[record] |= fields
    return made


def levels_of(pair: Pair, setup: Setup) -> dict[str, str]:
    """Where the encoding gives no evidence by field, any field may be one that differs."""
    return dict.fromkeys(setup.disclosable, Level.UNKNOWN.value) | pair.levels_by_field


@transaction.atomic
def ask(most: int = MAX_PAIRS, *, by: Membership) -> Batch | None:
    """Pairs that disclosure cannot help go back to the queue. None if that was all of them."""
    check_reviewer(by)
    by.project.lock()
    setup = access.check_discloses(by.project)
    if not (card := card_of(by)):
        raise RefusedError("First make your key file and send your card, so that values can be sealed to you.")
    made = plan(by, most)
    if returned := [pair.pk for pair in made.pointless + made.too_dear]:
        review.record_disclosed(dict.fromkeys(returned), by=by)
    elif not made.pairs:
        raise RefusedError("No pair is marked as needing values. Mark some in the review queue.", "nothing_marked")
    if not made.pairs:
        return None
    number = by.project.batches.count() + 1
    batch = by.project.batches.create(number=number, reviewer=by.user, card_json=card.content, pairs=len(made.pairs))
    Item.objects.bulk_create(
        Item(batch=batch, pair=pair, number=place, levels=levels_of(pair, setup))
        for place, pair in enumerate(_rivals_together(made.pairs), 1)
    )
    review.mark_requested(made.pairs, by=by)
    for custodian in actions.current_custodians(by.project).filter(pk__in=made.costs):
        records = made.records_of(custodian.pk)
        request = batch.requests.create(
            custodian=custodian,
            fields=fields_of(records),
            cost=cost_of(records),
            records_json=[asked.to_dict() for asked in records],
        )
        audit.record("disclosure.requested", by, **trail_of(request))
    return batch


def trail_of(request: Request) -> dict[str, str | int]:
    """The trail is for ever, so it holds a hash in place of the pseudonyms."""
    return {
        "batch": request.batch.number,
        "custodian": request.custodian.name,
        "reviewer": request.batch.reviewer.email,
        "records": len(request.records),
        "values": request.cost,
        "fields": listed(map(Field, request.fields)),
        "request": request.address.subject.hex(),
    }


def _rivals_together(pairs: list[Pair]) -> list[Pair]:
    holding = defaultdict(list)
    for pair in pairs:
        for record in pair.records:
            holding[record].append(pair)
    ordered: dict[Pair, None] = {}
    waiting = pairs[::-1]
    while waiting:
        ordered[pair := waiting.pop()] = None
        waiting += [rival for record in pair.records for rival in holding.pop(record, [])]
    return list(ordered)
