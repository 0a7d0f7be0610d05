"""OS::Cinder::Quota."""

from stoker.resources.cinder import api
from stoker.resources.quota import ProjectQuota


class CinderQuota(ProjectQuota):
    service = api.STORAGE
