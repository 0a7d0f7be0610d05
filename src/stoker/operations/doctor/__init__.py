"""`stoker doctor`: checks whether Stoker will work with a cloud and a state."""

from stoker.operations.doctor.diagnose import diagnose

__all__ = ["diagnose"]
