"""Gathers what `stoker.report` draws: from a stored stack, a plan, or a template alone."""

from stoker.stacks.pictures.gallery import Pictures

__all__ = ["Pictures"]
