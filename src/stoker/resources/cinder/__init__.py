"""Volumes and their attachments (Cinder and AWS types), and volume types."""

from stoker.resources.family import Family

_LOOKUPS = ("backup", "qos_specs", "snapshot", "volume", "volume_type")

FAMILY = Family(
    types={
        "AWS::EC2::Volume": "ec2:Ec2Volume",
        "AWS::EC2::VolumeAttachment": "ec2:Ec2VolumeAttachment",
        "OS::Cinder::EncryptedVolumeType": "encryption:EncryptedVolumeType",
        "OS::Cinder::QoSAssociation": "qos:QosAssociation",
        "OS::Cinder::QoSSpecs": "qos:QosSpecs",
        "OS::Cinder::Quota": "quota:CinderQuota",
        "OS::Cinder::Volume": "volume:Volume",
        "OS::Cinder::VolumeAttachment": "attachment:VolumeAttachment",
        "OS::Cinder::VolumeType": "volume_type:VolumeType",
    },
    lookups={kind: f"lookups:{kind}" for kind in _LOOKUPS},
    quotas={"block-storage": "lookups:free_quota"},
)
