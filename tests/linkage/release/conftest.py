import pytest

from encoding.encoder import keyfile
from tests.linkage.release.parties import Study


@pytest.fixture(autouse=True)
def _quick_key_files(monkeypatch):
    monkeypatch.setattr(keyfile, "ITERATIONS", 1)


@pytest.fixture
def study(world, tmp_path):
    return Study(world, tmp_path)
