"""Volumes, their attachments and their types."""

from tests.resources.lifecycle.case import Case, Change, OutsideChange


def outside_change(noticed, method, path, body=None):
    return OutsideChange(noticed, "block-storage", method, path, body)


ATTACHED = Case(
    "attached volume",
    minimal="""
        server:
          type: OS::Nova::Server
          properties: {image: cirros, flavor: m1.micro, networks: [{allocate_network: none}]}
        volume: {type: OS::Cinder::Volume, properties: {size: 1}}
        attachment:
          type: OS::Cinder::VolumeAttachment
          properties: {instance_uuid: {get_resource: server}, volume_id: {get_resource: volume}}
    """,
    full="""
        volume:
          name: UNIQUE
          description: ours
          availability_zone: nova
          volume_type: __DEFAULT__
          imageRef: cirros
          metadata: {a: b}
          scheduler_hints: {colour: red}
        attachment: {mountpoint: /dev/vdc}
    """,
    expect={
        "volume.size": "1",
        "volume.status": "in-use",
        "volume.bootable": "true",
        "volume.display_name": "UNIQUE",
        "volume.display_description": "ours",
        "volume.metadata_values.a": "b",
        "volume.attachments_list.0.device": "/dev/sdc",
    },
    changes=[
        Change(
            "in place",
            "volume: {size: 2, name: null, description: null, metadata: {c: d}, read_only: true}",
            expect={
                "volume.size": "2",
                "volume.display_description": "",
                "volume.metadata_values.readonly": "True",
                "volume.status": "in-use",
            },
        ),
        Change(
            "mount point",
            "attachment: {mountpoint: /dev/vdd}",
            expect={"volume.attachments_list.0.device": "/dev/sdd"},
            on_lab=False,
        ),
        Change(
            "server",
            "server: {user_data: other}",
            "server",
            expect={"volume.status": "in-use"},
            on_lab=False,
        ),
        Change("volume", "volume: {imageRef: null}", "volume attachment", on_lab=False),
        Change(
            "copy",
            "copy: {type: OS::Cinder::Volume, properties: {source_volid: {get_resource: volume}}}",
            expect={"copy.size": "1"},
            on_lab=False,
        ),
    ],
    outside_changes=[
        outside_change("volume", "PUT", "/volumes/<volume>", {"volume": {"metadata": {}}})
    ],
)

EC2 = Case(
    "EC2 volume",
    optional=True,
    minimal="""
        server:
          type: AWS::EC2::Instance
          properties: {ImageId: cirros, InstanceType: m1.micro, SubnetId: private-subnet}
        volume:
          type: AWS::EC2::Volume
          properties: {AvailabilityZone: nova, Size: 1, Tags: [{Key: a, Value: b}]}
        attachment:
          type: AWS::EC2::VolumeAttachment
          properties:
            {InstanceId: {get_resource: server}, VolumeId: {get_resource: volume}, Device: /dev/vdb}
    """,
    expect={"volume.show.metadata": {"a": "b"}, "volume.show.status": "in-use"},
)

TYPES = Case(
    "volume types",
    user="lab-admin",
    minimal="""
        project: {type: OS::Keystone::Project}
        fast: {type: OS::Cinder::VolumeType, properties: {name: UNIQUE-fast}}
        safe: {type: OS::Cinder::VolumeType, properties: {name: UNIQUE-safe}}
        encryption:
          type: OS::Cinder::EncryptedVolumeType
          properties: {volume_type: {get_resource: safe}, provider: luks}
        specs: {type: OS::Cinder::QoSSpecs, properties: {specs: {read_iops_sec: 100}}}
        association:
          type: OS::Cinder::QoSAssociation
          properties: {qos_specs: {get_resource: specs}, volume_types: [{get_resource: fast}]}
        volume: {type: OS::Cinder::Volume, properties: {size: 1, volume_type: {get_resource: fast}}}
        quota: {type: OS::Cinder::Quota, properties: {project: {get_resource: project}, volumes: 3}}
    """,
    full="""
        safe:
          {description: ours, is_public: false, projects: [{get_resource: project}],
           metadata: {a: 1}}
        encryption: {cipher: aes-xts-plain64, key_size: 256}
        specs: {name: UNIQUE, specs: {consumer: back-end, read_iops_sec: 100}}
        quota: {gigabytes: 20, snapshots: 0}
    """,
    expect={
        "safe.show.extra_specs": {"a": "1"},
        "encryption.show.key_size": 256,
        "volume.volume_type": "UNIQUE-fast",
        "quota.show.gigabytes": 20,
    },
    changes=[
        Change(
            "in place",
            """
            safe:
              {name: UNIQUE-2, description: null, is_public: true, projects: null, metadata: {b: c}}
            encryption: {key_size: 512}
            specs: {specs: {write_iops_sec: 50}}
            association: {volume_types: [{get_resource: safe}]}
            volume: {volume_type: __DEFAULT__}
            quota: {gigabytes: null}
            """,
            expect={
                "safe.show.extra_specs": {"b": "c"},
                "encryption.show.key_size": 512,
                "specs.show.specs": {"write_iops_sec": "50"},
                "fast.show.qos_specs_id": None,
                "volume.volume_type": "__DEFAULT__",
                "quota.show.gigabytes": 1000,
            },
        ),
        Change("specs", "specs: {name: UNIQUE-2}", "specs association", on_lab=False),
    ],
    outside_changes=[
        outside_change("safe", "POST", "/types/<safe>/extra_specs", {"extra_specs": {"x": "y"}}),
        outside_change("specs", "PUT", "/qos-specs/<specs>", {"qos_specs": {"x": "y"}}),
    ],
)

CASES = [ATTACHED, EC2, TYPES]
