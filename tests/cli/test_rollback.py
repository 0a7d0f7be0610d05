"""`rollback` reports success only when there was something to roll back."""

from tests.support.world import hot, resource


def template(**properties):
    return hot({"it": resource("OS::Heat::TestResource", **properties)})


def test_after_a_run_that_succeeded_there_is_nothing_to_roll_back(stoker):
    stoker.up(template(value="one"))
    stoker.up(template(value="two"))
    assert "nothing to roll back" in stoker("rollback demo --sandbox --yes", 1).stderr
    assert stoker.json("show demo")["stack_status"] == "UPDATE_COMPLETE"


def test_a_failed_run_is_rolled_back_once(stoker):
    stoker.up(template(value="one"))
    stoker.up(template(value="two", fail=True), status=1)
    assert "ROLLBACK_COMPLETE" in stoker("rollback demo --sandbox --yes").stderr
    assert "nothing to roll back" in stoker("rollback demo --sandbox --yes", 1).stderr
