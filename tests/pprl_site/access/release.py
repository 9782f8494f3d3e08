"""Releases of a link table to an analyst."""

from tests.pprl_site.access.visitors import ANALYST, COORDINATORS, CUSTODIANS, PARTNERS

ANALYSTS, TAKING_PART = {ANALYST}, {*PARTNERS, ANALYST}
PAGES = {
    "release:releases": {"GET": TAKING_PART, "POST": COORDINATORS},
    "release:release": {"GET": TAKING_PART, "POST": CUSTODIANS},
    "release:revoke": {"POST": PARTNERS},
    "release:deleted": {"POST": ANALYSTS},
    "release:list": {"GET": CUSTODIANS},
    "release:table": {"GET": ANALYSTS},
    "release:withdrawn": {"GET": ANALYSTS},
}
CALLS = {
    "api:releases": {"GET": TAKING_PART, "POST": COORDINATORS},
    "api:release_blocks": {"GET": TAKING_PART},
    "api:approve_release": {"POST": CUSTODIANS},
    "api:revoke_release": {"POST": PARTNERS},
    "api:release_deleted": {"POST": ANALYSTS},
    "api:record_list": {"GET": CUSTODIANS},
    "api:link_table": {"GET": ANALYSTS},
    "api:release_withdrawn": {"GET": ANALYSTS},
}
NOT_PAGES = {"release:list", "release:table", "release:withdrawn"}
OWN_JOURNEY = {"release:releases", "release:release"}


def arguments(world, run):
    terms = {"epsilon": 1, "delta": 1e-8, "schema_fields": [], "blocks": []}
    world.project.releases.create(number=1, run_number=run.number, followed_run=run.number, **terms)
    return {}
