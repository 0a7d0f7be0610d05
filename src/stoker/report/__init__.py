"""Draws `ReportData` as a self-contained HTML page, as DOT or Mermaid, or as a chain of waits."""
