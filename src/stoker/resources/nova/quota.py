"""OS::Nova::Quota."""

from stoker.resources.nova import api
from stoker.resources.quota import ProjectQuota


class NovaQuota(ProjectQuota):
    service = api.COMPUTE
