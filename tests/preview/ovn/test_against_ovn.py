"""On random topologies, each definite answer of the model agrees with `ovn-trace`."""

import pytest

from stoker.preview.reach import Reachability
from tests.preview.ovn.topologies import Neutron, RandomTopology
from tests.preview.ovn.tracing import Tracer

pytestmark = pytest.mark.ovn

PER_VERDICT = 50


def chosen_questions(model, topology):
    """Most random connections fail, so take as many that the model allows as that it refuses."""
    found = {True: [], False: [], None: []}
    for question in dict.fromkeys(topology.questions(2000)):
        found[model.query(*question).reachable].append(question)
    return [(one, verdict) for verdict in (True, False) for one in found[verdict][:PER_VERDICT]]


@pytest.mark.timeout(900)
@pytest.mark.parametrize("seed", range(12))
def test_a_random_topology(seed):
    neutron = Neutron()
    neutron.clear()
    topology = RandomTopology(neutron, seed)
    project = neutron.project()
    tracer = Tracer(project)
    visible = project.copy()
    visible.remove("port", tracer.provider["id"])
    questions = chosen_questions(Reachability(visible), topology)
    assert len(questions) >= PER_VERDICT
    assert [(one, verdict) for one, verdict in questions if tracer.connects(*one) != verdict] == []
