"""Data in, lines of text out. Nothing here prints, or reads the state."""
