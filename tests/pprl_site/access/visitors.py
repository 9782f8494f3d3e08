"""The kinds of visitor, and the groups of them that the tables name."""

COORDINATOR, CUSTODIAN, REVIEWER, ANALYST, OTHER_PROJECT, OUTSIDER, ANONYMOUS = VISITORS = (
    "coordinator",
    "custodian",
    "reviewer",
    "analyst",
    "coordinator of another project",
    "outsider",  # in no project, and in the API the holder of an account token
    "anonymous",
)
COORDINATORS, CUSTODIANS = {COORDINATOR}, {CUSTODIAN}
PARTNERS = {COORDINATOR, CUSTODIAN}
MEMBERS = {*PARTNERS, REVIEWER, ANALYST}
CREATORS = {COORDINATOR, OTHER_PROJECT, OUTSIDER}
ACCOUNTS = {*MEMBERS, OTHER_PROJECT, OUTSIDER}
ANYONE = set(VISITORS)
ABSENT = set()  # not found, for everyone
