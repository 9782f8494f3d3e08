"""For each line of JSON, runs one of anonlink-client's commands, and answers with its messages and its error.

One process serves a whole test, because the client takes long to load.
"""

import json
import sys

from anonlinkclient.cli import cli
from click.testing import CliRunner

for line in sys.stdin:
    done = CliRunner().invoke(cli, json.loads(line))
    print(json.dumps([done.output, str(done.exception or "")]), flush=True)
