"""Clerical review."""

from tests.pprl_site.access.visitors import COORDINATORS, PARTNERS, REVIEWER

REVIEWERS = {REVIEWER}
PAGES = {
    "review:desk": {"GET": REVIEWERS},
    "review:take": {"POST": REVIEWERS},
    "review:answer": {"POST": REVIEWERS},
    "review:undo": {"POST": REVIEWERS},
    "review:stop": {"POST": REVIEWERS},
    "review:progress": {"GET POST": COORDINATORS},
    "review:settle": {"GET POST": COORDINATORS},
    "review:answers": {"GET": COORDINATORS},
}
CALLS = {
    "api:review": {"GET": COORDINATORS},
    "api:review_lease": {"POST DELETE": REVIEWERS},
    "api:review_answers": {"GET": COORDINATORS, "POST": REVIEWERS},
    "api:review_undo": {"POST": REVIEWERS},
    "api:review_skips": {"DELETE": REVIEWERS},
    "api:review_rulings": {"GET POST": COORDINATORS},
    "api:review_sample": {"PUT": COORDINATORS},
    "api:review_threshold": {"GET": PARTNERS, "PUT": COORDINATORS},
}
OWN_JOURNEY = {"review:desk", "review:progress", "review:settle", "review:answers"}
