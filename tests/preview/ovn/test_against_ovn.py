"""On random topologies, each definite answer of the model agrees with `ovn-trace`."""

import pytest

from stoker.preview.reach import Reachability
from tests.preview.ovn.topologies import Neutron, RandomTopology
from tests.preview.ovn.tracing import Tracer

pytestmark = pytest.mark.ovn

QUESTIONS = 100


@pytest.mark.parametrize("seed", range(12))
def test_a_random_topology(seed, record_property):
    neutron = Neutron()
    neutron.clear()
    topology = RandomTopology(neutron, seed)
    project = neutron.project()
    tracer = Tracer(project)
    visible = project.copy()
    visible.remove("port", tracer.provider["id"])
    model = Reachability(visible)
    answers = [(question, model.query(*question)) for question in topology.questions(QUESTIONS)]
    definite = [pair for pair in answers if pair[1].reachable is not None]
    assert [pair for pair in definite if pair[1].reachable != tracer.connects(*pair[0])] == []
    assert len(definite) >= QUESTIONS // 2
    for verdict in (True, False, None):
        record_property(str(verdict), sum(answer.reachable is verdict for _, answer in answers))
