"""Collects the data that `stoker.report` draws, from a stack, a plan, a template or a sweep."""

from stoker.report_data.builder import ReportBuilder

__all__ = ["ReportBuilder"]
