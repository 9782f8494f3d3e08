"""What is destroyed. One transaction deletes every file's key, so no half-destroyed state can be left behind."""

from typing import cast

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from encoding.models import Profile, Transfer, Upload
from linkage.disclosure.actions.closing import close
from linkage.disclosure.models import Batch
from linkage.models import PersonKey, Run
from linkage.review.actions import tally
from linkage.review.models import Pair, Queue, Sample
from projects import vault
from projects.models import Project, StoredFile

from .signals import destroying


def holding(*, profiles: bool = True) -> QuerySet[Project]:
    """The projects that have something to destroy."""
    own = {"project": OuterRef("pk")}
    return Project.objects.filter(
        Q(Exists(StoredFile.objects.exclude(state=StoredFile.State.ERASED).filter(**own)))
        | Exists(Pair.objects.filter(**own))
        | Exists(PersonKey.objects.filter(**own))
        | (Exists(Profile.objects.filter(custodian__project=OuterRef("pk"))) if profiles else Q())
    )


def uploads_of(project: Project) -> QuerySet[Upload]:
    return Upload.objects.filter(epoch__project=project).exclude(state=Upload.State.ERASED)


def destroy(project: Project, *, goes_on: bool) -> dict[str, int]:
    """The caller holds the project's lock. A worker publishes only under it, and only for an active run.

    A project that `goes_on` keeps the key of its person ids, and the remaining custodians' profiles and decisions.
    """
    files, runs = project.files.exclude(state=StoredFile.State.ERASED), project.runs.exclude(state=Run.State.ERASED)
    counts = {"Stored files": len(files), "Stored files' bytes": sum(file.size_bytes for file in files)}
    for _, own in destroying.send(Project, project=project):
        counts |= cast(dict[str, int], own)
    for batch in Batch.objects.open().filter(project=project):
        close(batch, Batch.State.DROPPED, "The project's encodings were destroyed.", project)
    Transfer.objects.filter(custodian__project=project).delete()
    Sample.objects.filter(run__project=project).delete()
    counts["Uploads"] = uploads_of(project).update(state=Upload.State.ERASED, base=None)
    runs.filter(ended_at=None).update(ended_at=timezone.now())
    counts["Runs, with their results and reports"] = runs.update(state=Run.State.ERASED, summary=None)
    tally.enter_all(project)
    Queue.objects.filter(project=project).update(run=None, left_out=0)
    if goes_on:
        counts["Undecided pairs for review"] = _deleted(project.pairs.exclude(state=Pair.State.DECIDED))
        project.pairs.update(evidence=None)
    else:
        counts["Pairs for review, with their decisions"] = _deleted(project.pairs.all())
        if (epoch := project.epochs.latest()).begun:  # if it awaited profiles again, it could be changed in place
            project.epochs.filter(pk=epoch.pk).update(skips_profiles=True)
        counts["Profiles"] = Profile.objects.filter(custodian__project=project).delete()[0]
        project.forecasts.all().delete()
        PersonKey.objects.filter(project=project).delete()
    vault.folder(project).erase()
    return counts


def _deleted(pairs: QuerySet[Pair]) -> int:
    return pairs.delete()[1].get(Pair._meta.label, 0)
