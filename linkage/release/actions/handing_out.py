"""The downloads of an approved release."""

from io import BytesIO

import numpy as np
from django.db import transaction

from encoding.encoder.fields import Field
from encoding.encoder.recipients import RecipientCard
from encoding.encoder.release.files import LinkTable, ListHeader, RecordList
from encoding.encoder.translation import id_texts, write_csv
from linkage.disclosure.models import Card
from linkage.release import access
from projects import audit, vault
from projects.access import own_custodian
from projects.errors import RefusedError
from projects.models import Membership


@transaction.atomic
def download_list(number: int, *, by: Membership) -> BytesIO:
    """For the member's own custodian. It has the analyst's newest card, so a lost key file needs no new release."""
    custodian = own_custodian(by)
    release = access.approved_release(by, number)
    if not (part := release.parts.filter(custodian=custodian).first()):
        raise RefusedError(f"{release} has no records of {custodian}.", "not_yours")
    records, file = part.records(), BytesIO()
    header = ListHeader(
        str(by.project_id),
        str(custodian.pk),
        number,
        bytes.fromhex(release.checksum),
        RecipientCard.from_dict(Card.objects.get(holder=release.analyst).content),
        release.budget,
        tuple(map(Field, release.schema_fields)),
        bytes.fromhex(part.extract_check),
        len(records),
    )
    RecordList(header, records).write(file)
    audit.record("record_list.downloaded", by, release=number, custodian=custodian.name)
    file.seek(0)
    return file


@transaction.atomic
def download_table(number: int, *, by: Membership) -> vault.Path:
    access.check_analyst(by)
    release = access.approved_release(by, number)
    audit.record("link_table.downloaded", by, release=number, checksum=release.checksum)
    return release.table_path


@transaction.atomic
def download_withdrawn(number: int, *, by: Membership) -> BytesIO:
    """The people to delete. The trail, which custodians read, must not say how many: that would tell who had linked."""
    access.check_analyst(by)
    release = access.approved_release(by, number)
    table, _ = LinkTable.read(release.table_path)
    gone, file = np.zeros(len(table.persons), np.bool_), BytesIO()
    for part in release.parts.all():
        links = table.links[table.links["source"] == part.source]
        gone[links["person"][part.records()["pseudonym"][links["place"]] == b""]] = True
    write_csv(file, [["person_id"], *([text] for text in id_texts(table.persons["id"][gone]))], ",")
    audit.record("withdrawals.downloaded", by, release=number, records=release.withdrawn)
    file.seek(0)
    return file
