"""Formats data as lines of text or JSON. Nothing here prints, or reads the state."""
