"""Stoker: an orchestrator for OpenStack that runs Heat templates. See `stoker.stacks`."""
