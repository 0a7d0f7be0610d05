from stoker.sandbox import Fault
from tests.support.world import hot, resource


def test_a_503_after_a_create_makes_no_duplicate(service, api):
    service.sandbox.faults.inject(Fault.ERROR_AFTER, method="POST", path="/networks$", status=503)
    stack = api.create(hot({"net": resource("OS::Neutron::Net")}))
    assert len(service.objects("network")) == 1
    api.delete(stack)
    assert not service.objects("network")
