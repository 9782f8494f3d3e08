"""The site's own settings, on a throw-away data folder and with quick password hashing."""

import os
from tempfile import TemporaryDirectory

_data = TemporaryDirectory(prefix="veilmatch-tests-")
os.environ["VEILMATCH_DATA"] = _data.name
# A developer's own site is not the tests' to touch.
for _name in ("EMAIL_URL", "OIDC_ISSUER", "REDIS_URL", "VEILMATCH_BUCKET", "VEILMATCH_FILES", "VEILMATCH_URL"):
    os.environ.pop(_name, None)
if _redis := os.environ.get("VEILMATCH_TEST_REDIS"):  # each process of the suite gets a database of its own there
    os.environ["REDIS_URL"] = f"{_redis}/{os.environ.get('PYTEST_XDIST_WORKER', '0').removeprefix('gw')}"

from pprl_site.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
REQUESTS_A_MINUTE = 10**6
WHITENOISE_AUTOREFRESH = True  # or each new test client lists every static file
