"""Random stacks, operations and faults. Run more with `python -m tests.simulation`."""
