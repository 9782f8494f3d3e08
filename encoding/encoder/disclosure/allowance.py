"""The custodian's own limits on disclosure. They live in its key file, since the site is not trusted with them."""

from collections.abc import Iterable
from dataclasses import replace

from .. import crypto
from ..errors import EncoderError
from ..fields import Field
from ..keyfile import Allowance, Keys
from .request import Request, Terms

_REMEMBERED = 50  # an older answer is counted anew if it is made again, which errs on the safe side
_DECLINE = "Nothing was sent. Decline it on the site, and tell the coordinator."


def check_request(keys: Keys, request: Request) -> None:
    """What can be refused before anything is approved, or any data is read."""
    if (request.project, request.custodian) != (keys.project, keys.custodian):
        raise EncoderError("This request is for another project or custodian than this key file.")
    if (request.reviewer.holder.project, request.reviewer.holder.role) != (keys.project, "reviewer"):
        raise EncoderError(f"This request is not from a reviewer of this project. {_DECLINE}")
    if beyond := [field for field in request.fields if field not in request.terms.fields]:
        raise EncoderError(f"This request asks for more than the project's terms allow: {listed(beyond)}. {_DECLINE}")


def is_approved(keys: Keys, terms: Terms) -> bool:
    return set(terms.fields) <= set(keys.allowance.fields) and terms.budget <= keys.allowance.budget


def approve(keys: Keys, terms: Terms) -> Keys:
    """The count carries on."""
    return replace(keys, allowance=replace(keys.allowance, fields=terms.fields, budget=terms.budget))


def spent(keys: Keys, request: Request) -> int:
    """The higher count wins, so neither an old copy of the key file nor the site can lower it alone."""
    return max(keys.allowance.spent, request.spent)


def charge(keys: Keys, request: Request, content: bytes) -> Keys:
    """The keys with an answer counted. The same values to the same reviewer are counted once."""
    check_request(keys, request)
    terms, answers = request.terms, keys.allowance.answers
    if not is_approved(keys, terms):
        raise EncoderError("You have not approved these fields and this budget. Nothing was sent.")
    mark = keys.derive("answer", request.reviewer.fingerprint, request.subject, crypto.sha256(content))[:16]
    total = spent(keys, request)
    if mark not in answers:
        if request.cost > (left := max(terms.budget - total, 0)):
            raise EncoderError(
                f"This request asks for {request.cost:,} values, and {left:,} of your budget of {terms.budget:,} "
                f"are left. {_DECLINE}"
            )
        total, answers = total + request.cost, (*answers, mark)[-_REMEMBERED:]
    # Narrower terms replace the approved ones, so that a replayed request cannot bring the wider back unseen.
    return replace(keys, allowance=Allowance(terms.fields, terms.budget, total, answers))


def terms_facts(keys: Keys, terms: Terms) -> dict[str, str]:
    facts = {"Fields that may be asked for": listed(terms.fields), "Budget": f"{terms.budget:,} values in all"}
    if (before := keys.allowance).fields:
        facts["You approved before"] = f"{before.budget:,} values, of: {listed(before.fields)}"
    return facts


def listed(fields: Iterable[Field]) -> str:
    return "; ".join(field.label for field in fields)
