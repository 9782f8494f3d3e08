"""A project before its backup, or after its restore. It runs as a process, so as to use a database of its own."""

import os
import pickle
import sys
from pathlib import Path

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "pprl_site.settings"
django.setup()

from django.core.files.storage import default_storage  # noqa: E402
from django.core.management import call_command  # noqa: E402

from linkage import tasks  # noqa: E402
from linkage.actions import runs, steps  # noqa: E402
from linkage.models import Step  # noqa: E402
from pprl_site.backup.folder import back_up  # noqa: E402
from tests.world import World  # noqa: E402


def before(folder, *files):
    """In the middle of a second run, with a file erased between the backup's dump and its copying."""
    call_command("migrate", verbosity=0)
    world = World([*map(Path, files)])
    ids = world.finish().outcome().ids.copy()
    runs.start_run(by=world.coordinator, full=True)
    tasks.perform(steps.lease_step())
    Step.objects.filter(pk=steps.lease_step().pk).update(leased_until="2020-01-01T00:00Z")
    (doomed := world.project.runs.first().scratch / "doomed").write_bytes(b"erased during the backup")
    read = default_storage.open

    def erase_then_read(name):
        doomed.erase()
        steps.vault.sweep()
        return read(name)

    default_storage.open = erase_then_read
    back_up(Path(folder, "backup"))
    Path(folder, "world").write_bytes(pickle.dumps((world, ids)))


def after(folder):
    world, ids = pickle.loads(Path(folder, "world").read_bytes())
    tasks.sweep()
    assert world.project.runs.first().state == "finished"
    world.north.upload()
    third = world.run()
    assert (third.number, third.state) == (3, "finished")
    assert (third.outcome().ids == ids).all()
    call_command("verify_audit")


{"before": before, "after": after}[sys.argv[1]](*sys.argv[2:])
