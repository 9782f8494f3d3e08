"""Exchanges of private set intersection."""

from linkage.intersection.actions import propose_exchange
from tests.pprl_site.access.visitors import COORDINATORS, CUSTODIANS, PARTNERS

PAGES = {
    "intersection:exchanges": {"GET": PARTNERS, "POST": CUSTODIANS},
    "intersection:exchange": {"GET": PARTNERS, "POST": CUSTODIANS},
    "intersection:terms": {"GET": CUSTODIANS},
    "intersection:message": {"GET": CUSTODIANS},
    "intersection:finish": {"POST": CUSTODIANS},
    "intersection:close": {"POST": PARTNERS},
}
CALLS = {
    "api:match_keys": {"GET": PARTNERS},
    "api:exchanges": {"GET": PARTNERS, "POST": CUSTODIANS},
    "api:exchange": {"DELETE": COORDINATORS},
    "api:exchange_terms": {"GET": CUSTODIANS},
    "api:exchange_turn": {"GET": CUSTODIANS},
    "api:exchange_message": {"GET POST": CUSTODIANS},
    "api:finish_exchange": {"POST": CUSTODIANS},
    "api:decline_exchange": {"POST": CUSTODIANS},
}
NOT_PAGES = {"intersection:terms", "intersection:message"}
OWN_JOURNEY = {"intersection:exchanges", "intersection:exchange"}


def arguments(world, run):
    propose_exchange(world.south.member.custodian, "count", True, by=world.north.member)
    return {}
