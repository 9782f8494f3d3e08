"""What all tests share."""

import os
import shutil

import pytest
from hypothesis import settings

from tests.triggers import unguard_trail

settings.register_profile("repeatable", derandomize=True, deadline=None, database=None)
settings.load_profile("repeatable")


def pytest_sessionfinish(session):
    """CI installs everything that a test may need, so there a skip is a failure."""
    skipped = session.config.pluginmanager.get_plugin("terminalreporter").stats.get("skipped")
    if skipped and os.environ.get("VEILMATCH_NO_SKIPS"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


def pytest_collection_modifyitems(items):
    """On PostgreSQL and Redis, only the tests that use the database, without a browser, are worth running again."""
    if "VEILMATCH_TEST_REDIS" in os.environ:
        items[:] = [
            item
            for item in items
            if ("_django_db_helper" in item.fixturenames or item.get_closest_marker("django_db"))
            and "chromium_path" not in item.fixturenames
        ]


@pytest.fixture(scope="session")
def chromium_path():
    return shutil.which("chromium") or shutil.which("chromium-browser") or pytest.skip("Chromium is not installed")


@pytest.fixture(scope="module")
def browser(chromium_path):
    """Not for the whole session: Django refuses database work while Playwright's event loop runs."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium_path)


@pytest.fixture(scope="module")
def database_beside_playwright():
    """Playwright's event loop makes Django suspect asynchronous code, of which there is none here."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "true")
        yield


@pytest.fixture(scope="session")
def people_files(tmp_path_factory):
    """Three custodians' files of invented people, and truth.csv beside them."""
    from linkage.synthetic import write_set

    return write_set(tmp_path_factory.mktemp("people"), rows=[120, 100, 80], noise=0.3)


@pytest.fixture
def storage_folder(settings, tmp_path):
    """The folder in which this test's site stores its files."""
    settings.MEDIA_ROOT, settings.FILE_UPLOAD_TEMP_DIR = tmp_path / "files", tmp_path / "scratch"
    settings.FILE_UPLOAD_TEMP_DIR.mkdir()
    return settings.MEDIA_ROOT


@pytest.fixture
def world(db, people_files, storage_folder):
    """A project with a coordinator and two custodians who have joined."""
    from tests.world import World

    return World(people_files)


@pytest.fixture(autouse=True)
def _trail_can_be_flushed(request):
    """A live server's test ends by emptying every table, which the trail's trigger refuses. Flushing puts it back."""
    if live := "live_server" in request.fixturenames:
        request.getfixturevalue("transactional_db")
    yield
    if live:
        unguard_trail()
