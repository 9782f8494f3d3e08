import pytest

from encoding.models import Transfer
from tests.world import World

PART_BYTES = 32_000


@pytest.fixture
def waiting(world, people_files):
    """A project that is waiting for its custodians' profiles."""
    return World(people_files, "example.net", skip_profiles=False)


@pytest.fixture
def small_parts(monkeypatch):
    monkeypatch.setattr(Transfer, "part_bytes", PART_BYTES)
    return PART_BYTES
