"""A reviewer's part: taking the sealed answers, and sending decisions back."""

from collections.abc import Collection
from io import BytesIO

from django.db import transaction

from encoding.actions.agreement import as_refusal
from encoding.encoder.disclosure import batch as formats
from encoding.encoder.disclosure.batch import Case, Decisions, Level, Place, Rival, Source, Verdict
from encoding.encoder.fields import Field
from linkage.disclosure import access
from linkage.disclosure.models import Batch
from linkage.review import actions as review
from linkage.review.models import Pair
from linkage.review.neighbours import rivals_of
from projects import audit
from projects.models import Membership

from .closing import close

_SAME = {Verdict.SAME: True, Verdict.DIFFERENT: False, Verdict.UNSURE: None}


@transaction.atomic
def download_batch(number: int, *, by: Membership) -> bytes:
    batch = access.ready_batch(by, number)
    requests = list(batch.requests.defer(None).exclude(sealed=b""))
    sources = tuple(
        Source(each.custodian.name, each.address, len(each.sealed), tuple(asked.fields for asked in each.records))
        for each in requests
    )
    places = {
        (request.custodian_id, asked.pseudonym): Place(source, record)
        for source, request in enumerate(requests)
        for record, asked in enumerate(request.records)
    }
    items = {item.pair: item for item in batch.items.select_related("pair")}
    cases = tuple(
        Case(item.number, places[pair.records[0]], places[pair.records[1]], _levels(item.levels), _rivals(pair, items))
        for pair, item in items.items()
    )
    file, header = BytesIO(), formats.Batch(str(by.project_id), number, batch.card.fingerprint, sources, cases)
    formats.write_batch(file, header, [bytes(request.sealed) for request in requests])
    audit.record("batch.downloaded", by, batch=number, pairs=len(cases))
    return file.getvalue()


@transaction.atomic
def send_decisions(number: int, data: bytes, *, by: Membership) -> Batch:
    """Closes the batch. A pair without a decision goes back to the queue."""
    batch = access.ready_batch(by, number)
    with as_refusal():
        decisions = Decisions.from_bytes(data)
        decisions.check(number, batch.card)
    given = decisions.verdicts
    verdicts = {item.pair_id: _SAME[given.get(item.number, Verdict.UNSURE)] for item in batch.items.all()}
    review.record_disclosed(verdicts, by=by)
    batch.items.all().delete()
    # Custodians read the outcome. Of a small batch, the verdicts would tell them which of their records linked.
    decided = sum(same is not None for same in verdicts.values())
    close(batch, Batch.State.DECIDED, f"The reviewer decided {decided} of {len(verdicts)}.", by)
    return batch


def _levels(levels: dict[str, str]) -> dict[Field, Level]:
    return {Field(name): Level(level) for name, level in levels.items() if name in list(Field)}


def _rivals(pair: Pair, in_batch: Collection[Pair]) -> tuple[Rival, ...]:
    """Those that nobody asked about, with the evidence alone. A record in a third file is no rival."""
    files = pair.first_custodian_id, pair.second_custodian_id
    verdicts = {same: verdict for verdict, same in _SAME.items()}
    return tuple(
        Rival(rival.records[0] == pair.records[0], _levels(rival.levels_by_field), verdicts[rival.decision])
        for rival in rivals_of(pair)
        if rival not in in_batch and (rival.first_custodian_id, rival.second_custodian_id) == files
    )
