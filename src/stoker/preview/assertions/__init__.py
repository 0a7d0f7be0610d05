"""Assertions in yaql about a stack and its plan, for `stoker test` and for rules."""
