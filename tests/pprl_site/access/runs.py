"""Uploads, runs and results."""

from tests.pprl_site.access.visitors import COORDINATORS, CUSTODIANS, PARTNERS

PAGES = {
    "encoding:begin_transfer": {"POST": CUSTODIANS},
    "encoding:upload_part": {"POST": CUSTODIANS},
    "encoding:finish_transfer": {"POST": CUSTODIANS},
    "encoding:discard_transfer": {"POST": CUSTODIANS},
    "encoding:upload": {"GET POST": CUSTODIANS},
    "encoding:manifest": {"GET": CUSTODIANS},
    "linkage:runs": {"GET": PARTNERS},
    "linkage:start": {"POST": COORDINATORS},
    "linkage:deduplicate": {"POST": COORDINATORS},
    "linkage:run": {"GET": PARTNERS},
    "linkage:progress": {"GET": PARTNERS},
    "linkage:compare": {"GET": PARTNERS},
    "linkage:cancel": {"GET POST": COORDINATORS},
    "linkage:retry": {"POST": COORDINATORS},
    "linkage:results": {"GET": CUSTODIANS},
}
CALLS = {
    "api:upload": {"GET": PARTNERS, "POST": CUSTODIANS},
    "api:manifest": {"GET": CUSTODIANS},
    "api:transfer": {"POST DELETE": CUSTODIANS},
    "api:upload_part": {"POST": CUSTODIANS},
    "api:finish_transfer": {"POST": CUSTODIANS},
    "api:runs": {"GET": PARTNERS, "POST": COORDINATORS},
    "api:deduplicate": {"POST": COORDINATORS},
    "api:run": {"GET": PARTNERS},
    "api:cancel": {"POST": COORDINATORS},
    "api:retry": {"POST": COORDINATORS},
    "api:summary": {"GET": PARTNERS},
    "api:compare": {"GET": PARTNERS},
    "api:results": {"GET": CUSTODIANS},
    "api:latest_results": {"GET": CUSTODIANS},
}
NOT_PAGES = {"encoding:manifest", "linkage:results", "linkage:progress"}
