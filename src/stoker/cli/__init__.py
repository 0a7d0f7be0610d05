"""The command line. It runs stacks through `stoker.stacks`, and loads one command at a time."""

from stoker.cli.app import main

__all__ = ["main"]
