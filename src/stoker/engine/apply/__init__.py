"""Applying: carries out a plan against the cloud, and records each step."""
