"""What the next run would do about the uploads that came after the last, since some of it cannot be undone."""

from dataclasses import dataclass

from encoding.encoder.increments import many_withdrawn
from encoding.models import Upload
from linkage.models import Run
from projects.models import Custodian


@dataclass(frozen=True)
class Pending:
    run: Run
    before: Upload  # the custodian's in that run
    since: list[Upload]  # oldest first, and at least one

    @property
    def withdrawn(self) -> int:
        """At least. A whole file does not say which records it lacks."""
        return max(sum(each.withdrawn or 0 for each in self.since), self.before.records - self.since[-1].records)

    @property
    def warning(self) -> str:
        """The encoder checks an update against the manifest. It has nothing to check a whole file against."""
        latest, name = self.since[-1], self.before.custodian
        if all(upload.is_update for upload in self.since):
            return ""
        if many_withdrawn(self.before.records - latest.records, self.before.records):
            return (
                f"{name} now has {latest.records:,} records, and had {self.before.records:,} in run {self.run.number}."
                " If its file was cut short, it must send it again first: a run forgets the review decisions and the"
                " id history of every record that is gone."
            )
        if latest.extract_check != self.before.extract_check:
            return (
                f"The record ids of {name} may not mean the same people as in run {self.run.number}: they only count"
                " the rows of a file that has changed, or its key file is new. Person ids and review decisions follow"
                " the record ids."
            )
        return ""


def pending_since(run: Run) -> dict[Custodian, Pending]:
    found = {}
    for before in run.inputs():
        if since := [*before.custodian.uploads.filter(number__gt=before.number).order_by("number")]:
            found[before.custodian] = Pending(run, before, since)
    return found


def in_words(*pending: Pending) -> list[str]:
    sentences = [each.warning for each in pending if each.warning]
    if withdrawn := sum(each.withdrawn for each in pending):
        sentences.append(f"Records withdrawn: {withdrawn:,}. It takes a run to erase them and undo their links.")
    return sentences
