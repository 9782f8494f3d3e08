"""A run's quality report."""

from tests.pprl_site.access.visitors import COORDINATORS, PARTNERS

PAGES = {
    "report:page": {"GET": PARTNERS},
    "report:printable": {"GET": PARTNERS},
    "report:json": {"GET": PARTNERS},
    "report:threshold": {"POST": COORDINATORS},
}
CALLS = {f"api:{name}": {"GET": PARTNERS} for name in ("report", "printable_report", "report_target")}
NOT_PAGES = {"report:printable", "report:json"}
OWN_JOURNEY = {"report:page"}
