"""Gathers what `stoker.report` draws: from a stored stack, a plan, or a template alone."""

from stoker.report_data.builder import ReportBuilder

__all__ = ["ReportBuilder"]
