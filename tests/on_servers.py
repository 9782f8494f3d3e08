"""Run the tests that use the database on a throw-away PostgreSQL and Redis. The arguments are pytest's."""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.live import postgresql, running_redis

with (
    TemporaryDirectory() as folder,
    postgresql(Path(folder, "postgresql.log")) as (database, running),
    running(),
    running_redis(Path(folder)) as redis,
):
    servers = {"DATABASE_URL": database, "VEILMATCH_TEST_REDIS": redis.removesuffix("/0")}
    sys.exit(subprocess.run([sys.executable, "-m", "pytest", *sys.argv[1:]], env=os.environ | servers).returncode)
