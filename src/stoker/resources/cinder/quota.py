"""OS::Cinder::Quota."""

from stoker.resources.cinder import api
from stoker.resources.nova.quota import QuotaSet


class CinderQuota(QuotaSet):
    service = api.STORAGE
