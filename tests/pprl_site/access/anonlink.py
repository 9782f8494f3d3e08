"""Anonlink's projects. Its calls on a project take only that project's tokens, which no visitor here has."""

from linkage.anonlink.actions import addresses, runs
from tests.linkage.anonlink.parties import Linking
from tests.pprl_site.access.visitors import ABSENT, ANYONE, COORDINATORS, CREATORS

_BY_TOKEN = ("project", "authorize_upload", "clks", "binary_clks", "runs", "run", "run_status", "result")
_SERVICE = {
    "anonlink_api:status": {"GET": ANYONE},
    "anonlink_api:version": {"GET": ANYONE},
    "anonlink_api:projects": {"GET POST": ANYONE},  # who has the owner's server address
    "anonlink_api:unknown": {"GET POST": ABSENT},
    **{f"anonlink_api:{name}": {} for name in _BY_TOKEN},
}
_OWNERS = {
    "anonlink:address": {"GET POST": CREATORS},
    "anonlink:revoke_address": {"POST": CREATORS},
    "anonlink:create_project": {"GET POST": CREATORS},
    **{f"anonlink:{name}": {"GET POST": COORDINATORS} for name in ("project", "delete_project")},
    **{f"anonlink:{name}": {"GET": COORDINATORS} for name in ("report", "printable", "run", "result")},
    **{f"anonlink:{name}": {"POST": COORDINATORS} for name in ("full_project", "new_link", "delete_run")},
}
PAGES = _SERVICE | _OWNERS | {"anonlink:party": {"GET POST": ANYONE}, "anonlink:permutation": {"GET": ABSENT}}
NOT_PAGES = {*_SERVICE, "anonlink:printable", "anonlink:result", "anonlink:permutation"}
OWN_JOURNEY = {*PAGES} - NOT_PAGES


def arguments(world, run):
    linking = Linking(world.coordinator.user)
    return {
        "address": addresses.make_address(by=world.coordinator.user).rpartition("/")[2],
        "anonlink_id": linking.project.pk,
        "anonlink_run_id": runs.create_run(0.8, "", "", by=linking.owner).pk,
        "index": 0,
        "token": linking.update_tokens[1],
    }
