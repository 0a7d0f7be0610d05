"""Measures the CPU time of `stoker rehearse NAME` on a large project, beyond its listings.

    python -m benchmarks.rehearsal [--servers 500]

A sandbox stands in for the live cloud. Each server has a port, a floating IP and a volume, and the
update gives one port a name. The project is first one stack, and then belongs to no stack.
"""

import argparse
import gc
import time
from contextlib import closing

from stoker.stacks import Stacks
from tests.rehearsal.comparing import rehearse
from tests.support.world import World, hot, ref, resource


class ListingMeter:
    """Adds up the CPU time that the live cloud's stand-in spends on its replies."""

    def __init__(self, sandbox):
        self.seconds = self.requests = self._started = 0
        sandbox.before_request.append(self._start)
        sandbox.after_request.append(self._stop)

    def _start(self, _exchange):
        self._started = time.process_time()

    def _stop(self, _exchange):
        self.seconds += time.process_time() - self._started
        self.requests += 1


def resources(servers):
    made = {}
    for number in range(servers):
        port, disk = f"port{number}", f"disk{number}"
        made |= {
            port: resource("OS::Neutron::Port", network="private"),
            disk: resource("OS::Cinder::Volume", size=1, image="cirros"),
            f"address{number}": resource(
                "OS::Neutron::FloatingIP", floating_network="public", port_id=ref(port)
            ),
            f"server{number}": resource(
                "OS::Nova::Server",
                flavor="m1.tiny",
                networks=[{"port": ref(port)}],
                block_device_mapping_v2=[{"volume_id": ref(disk), "boot_index": 0}],
            ),
        }
    return made


def measure(world, label, template):
    meter, started = ListingMeter(world.sandbox), time.process_time()
    rehearsal = rehearse(world, template)
    seconds = time.process_time() - started - meter.seconds
    assert rehearsal.ok and rehearsal.undo.possible, rehearsal
    print(f"{label}: {rehearsal.copied} objects, {meter.requests} requests, {seconds:.1f} s of CPU")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--servers", type=int, default=500)
    gc.set_threshold(400_000, 5, 5)  # As the command line does.
    made = resources(parser.parse_args().servers)
    named = {"port0": resource("OS::Neutron::Port", network="private", name="first")}
    with closing(World()) as world:
        world.up(hot(made))
        measure(world, "One stack has every object", hot(made | named))
        world.stacks, world.name = Stacks("sqlite://", sandbox=world.sandbox), "small"
        measure(world, "A new stack of one port", hot(named))


if __name__ == "__main__":
    main()
