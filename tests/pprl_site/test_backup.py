import subprocess
import sys
from contextlib import ExitStack

import psycopg
import pytest

from tests.live import ROOT, running_postgresql, site_environment


def python(site, *arguments, **variables):
    """What it printed, if it failed."""
    command, environment = [sys.executable, *arguments], site_environment(site, **variables)
    done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    return done.returncode and done.stderr


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_a_backup_made_during_a_run_restores_elsewhere_and_the_project_goes_on(database, tmp_path, people_files):
    old, new, backup, first, second = tmp_path / "old", tmp_path / "new", tmp_path / "backup", {}, {}
    with ExitStack() as servers:
        if database == "postgresql":
            url = servers.enter_context(running_postgresql(tmp_path / "log"))
            with psycopg.connect(url, autocommit=True) as connection:
                connection.execute("CREATE DATABASE postgres2")
            first, second = ({"DATABASE_URL": each, "ENCRYPTION_KEY": "kept apart"} for each in (url, f"{url}2"))
        assert python(old, "-m", "tests.pprl_site.backed_up", "before", tmp_path, *people_files, **first) == 0
        assert (backup / "encryption_key").exists() == (database == "sqlite")

        if database == "postgresql":
            lost = second | {"ENCRYPTION_KEY": ""}
            assert "Set ENCRYPTION_KEY" in python(new, "manage.py", "restore", backup, **lost)
        else:
            assert "not empty" in python(old, "manage.py", "restore", backup)
            assert "File exists" in python(old, "manage.py", "backup", backup)
            whole = (stored := next(backup.glob("projects/*/*/*"))).read_bytes()
            stored.write_bytes(whole[:-1])
            assert "damaged" in python(new, "manage.py", "restore", backup)
            stored.write_bytes(whole)
        assert python(new, "manage.py", "restore", backup, **second) == 0
        assert python(new, "-m", "tests.pprl_site.backed_up", "after", tmp_path, **second) == 0
