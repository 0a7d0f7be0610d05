from contextlib import ExitStack, closing

import pytest

from tests.support.neutron import Neutron
from tests.support.rest import Client, SandboxTransport


@pytest.fixture
def open_sandbox():
    """Create a sandbox with the given options, and return a member's Neutron client."""
    with ExitStack() as stack:
        yield lambda **options: Neutron(
            Client(stack.enter_context(closing(SandboxTransport(**options))))
        )


@pytest.fixture
def net(open_sandbox):
    return open_sandbox()


@pytest.fixture
def sandbox(net):
    return net.client.transport.sandbox
