import pytest

from tests.world import make_user


@pytest.fixture
def user(db, settings, storage_folder):
    """Someone who may create projects, on a site that offers Anonlink's API."""
    settings.ANONLINK = True
    return make_user("analyst@example.org", may_create_projects=True)
