"""`serve`, which fills the site once its worker is up."""

from django.conf import settings

from pprl_site.management.commands import serve

from . import story
from .urls import sign_in_link


class Command(serve.Command):
    def announce(self) -> None:
        self.stdout.write("Filling the demo: agreeing secrets, encoding and linking. This takes under a minute.")
        self.stdout.flush()
        desk = settings.DATA_DIR.parent / "desks"
        links = [f"  {role:<12} {sign_in_link(user)}" for role, user in story.play(desk).items()]
        self.stdout.write("\n".join(["\nSign in as:", *links]))
        self.stdout.write(f"\nEach organisation's data file and key files are in {desk}")
        self.stdout.write(f"Their passphrase is: {story.PASSPHRASE}")
        self.stdout.write("\nCtrl-C stops the demo and erases it.")
        self.stdout.flush()
