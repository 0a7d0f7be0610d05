"""A plan's change in exposure: the difference between who can reach what before it and after it."""

from stoker.preview.exposure.sentences import Sentence, describe_changes

__all__ = ["Sentence", "describe_changes"]
