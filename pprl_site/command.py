"""The installed `veilmatch` command: any management command, or with none the site."""

import os
import sys

from django.core.management import execute_from_command_line


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "pprl_site.settings"
    program, *arguments = sys.argv
    if not arguments or (arguments[0].startswith("-") and arguments[0] not in ("-h", "--help")):
        arguments.insert(0, "serve")
    execute_from_command_line([program, *arguments])
