"""Cinder: volumes and their attachments, snapshots, backups, types and quotas."""

from stoker.sandbox.cinder import actions, attachments, backups, qos, snapshots, volumes
from stoker.sandbox.cinder.api import service

__all__ = ["actions", "attachments", "backups", "qos", "service", "snapshots", "volumes"]
