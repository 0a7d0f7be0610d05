"""Expand, order, plan, run. The engine knows no resource type by name."""
