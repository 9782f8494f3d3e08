"""A reviewer's tasks, with no figures of a run and no way into keys. Also what a coordinator does about them."""

from dataclasses import replace

from linkage.review.models import Pair
from linkage.review.progress import Progress
from projects.models import Membership, Role
from projects.models.setups import Review

from .standing import Standing, Status, Task


def tasks(now: Standing, me: Membership) -> list[Task]:
    review = [_review(now, me)] if now.setup.reviewed else []
    return now.unless_ended(now.sign_offs(), replace(now.linkage(), link="", url=""), *review)


def _review(now: Standing, me: Membership) -> Task:
    title, url = "Review doubtful pairs", now.url("review:desk")
    if me.pk in now.with_pairs:
        detail = "Say whether two records are one person, from how they compare. You can stop at any time."
        return now.outcome(Task(title, Status.YOURS, detail, "Review pairs", url), taken=False)
    if now.review.queue.run:
        return Task(title, Status.DONE, "No pair is waiting for you.", "See what you answered", url)
    return Task(title, Status.LATER, "The pairs come with the next run.")


def overseeing(now: Standing) -> list[Task]:
    """For a coordinator."""
    if not now.setup.reviewed:
        return []
    return now.unless_ended(_reviewing(now, now.review), _applying(now, now.review))


def _reviewing(now: Standing, review: Progress) -> Task:
    title, page = "Reviewers decide the doubtful pairs", ("See the progress", now.url("review:progress"))
    needed = 2 if now.setup.review == Review.DOUBLE else 1
    reviewers = now.project.memberships.filter(role=Role.REVIEWER).count()
    if reviewers + now.project.invitations.live().filter(role=Role.REVIEWER).count() < needed:
        detail = f"The set-up needs at least {'two reviewers' if needed > 1 else 'one reviewer'}."
        return Task(title, Status.YOURS, detail, "Invite a reviewer", f"{now.url('projects:invite')}?place=reviewer")
    if review.to_settle:
        detail = f"Disagreements and contradictions to settle: {review.to_settle:,}."
        return now.outcome(Task(title, Status.YOURS, detail, "Settle them", now.url("review:settle")), taken=False)
    if not review.queue.run:
        if not now.finished:
            return Task(title, Status.LATER, "A run fills their queue, most useful pair first.")
        task = Task(title, Status.YOURS, "The last run was made without review.", "Start a run to fill the queue")
        return now.outcome(replace(task, url=now.url("linkage:start"), posts=True), taken=False)
    decided = f"Pairs decided: {review.counts[Pair.State.DECIDED]:,}."
    if review.unfinished:
        return Task(title, Status.WAITING, f"{decided} Still waiting: {review.unfinished:,}.", *page)
    return Task(title, Status.DONE, decided, *page)


def _applying(now: Standing, review: Progress) -> Task:
    title, detail = "Apply the decisions", "Results change only with a new run."
    if not review.unapplied:
        if review.counts[Pair.State.DECIDED] and now.finished:
            return Task(title, Status.DONE, f"{now.finished} took in every decision.")
        return Task(title, Status.LATER, detail)
    detail = f"New decisions: {review.unapplied:,}. {detail}"
    if not now.finished:
        return Task(title, Status.LATER, detail)
    # It may be done at any time, but is nobody's turn until the reviewers have nothing left.
    status = Status.WAITING if now.with_pairs else Status.YOURS
    task = Task(title, status, detail, "Start a run to apply them", now.url("linkage:start"), posts=True)
    return now.outcome(task, taken=False)
