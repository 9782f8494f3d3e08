"""What a project's pages keep out of the way."""

from tests.world import signed_in


def test_a_project_has_a_review_tab_only_if_it_is_reviewed(world):
    def has_tab():
        return world.url("review:progress") in signed_in(world.coordinator).get(world.url("projects:people")).text

    assert not has_tab()
    world.set_up(review="single")
    assert has_tab()


def test_a_custodian_finds_set_intersection_under_runs_before_it_has_a_tab(world):
    client, address = signed_in(world.north.member), world.url("intersection:exchanges")
    assert address not in client.get(world.url("project")).text
    assert address in client.get(world.url("linkage:runs")).text


def test_a_turn_far_down_the_task_list_has_a_link_at_the_top(world):
    client = signed_in(world.north.member)
    assert "Skip to your next task" not in client.get(world.url("project")).text
    world.agree()
    page = client.get(world.url("project")).text
    assert 'href="#task-5"' in page
    assert 'class="yours" id="task-5"' in page
