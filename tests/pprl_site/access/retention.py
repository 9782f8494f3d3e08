"""Withdrawing, deleting and certificates."""

from encoding.encoder.certificate import Certificate
from tests.pprl_site.access.visitors import ACCOUNTS, COORDINATORS, CUSTODIANS, PARTNERS

PAGES = {
    "retention:withdraw": {"GET POST": CUSTODIANS},
    "retention:delete": {"GET POST": COORDINATORS},
    "retention:certificates": {"GET": ACCOUNTS},
    "retention:certificate": {"GET": CUSTODIANS},
}
CALLS = {
    "api:certificates": {"GET": PARTNERS},
    "api:withdrawal": {"POST": CUSTODIANS},
    "api:deletion": {"POST": COORDINATORS},
}
OWN_JOURNEY = {"retention:certificate"}


def arguments(world, run):
    issued = world.project.certificates.create(content=Certificate(*"abcdef", {}, (), "", bytes(32)).to_dict())
    issued.readers.add(world.north.member.user)
    return {"certificate_id": issued.pk}
