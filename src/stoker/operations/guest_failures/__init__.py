"""Explains why a wait condition or a deployment failed, with facts about its servers."""

from stoker.operations.guest_failures.reports import add_server_reports

__all__ = ["add_server_reports"]
