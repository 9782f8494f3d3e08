import pytest

from tests.linkage.review.queues import add_reviewer


@pytest.fixture
def ada(world):
    """A reviewer in a project with single review."""
    world.set_up(review="single").sign_off()
    return add_reviewer(world, "ada")


@pytest.fixture
def ben(world, ada):
    return add_reviewer(world, "ben")
