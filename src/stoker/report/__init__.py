"""Draws a `Picture`: as one self-contained page, as DOT or Mermaid, or as a chain of waits."""
