"""AWS's network types, and the associations that name a server."""

from tests.resources.lifecycle.case import Case, Change

VPC = Case(
    "a VPC",
    minimal="""
        association:
          type: AWS::EC2::EIPAssociation
          properties:
            AllocationId: {get_attr: [eip, AllocationId]}
            NetworkInterfaceId: {get_resource: nic}
        eip: {type: AWS::EC2::EIP}
        nic: {type: AWS::EC2::NetworkInterface, properties: {SubnetId: {get_resource: subnet}}}
        attachment:
          type: AWS::EC2::VPCGatewayAttachment
          properties: {VpcId: {get_resource: vpc}, InternetGatewayId: {get_resource: internet}}
        internet: {type: AWS::EC2::InternetGateway}
        routed:
          type: AWS::EC2::SubnetRouteTableAssociation
          properties: {RouteTableId: {get_resource: table}, SubnetId: {get_resource: subnet}}
        table: {type: AWS::EC2::RouteTable, properties: {VpcId: {get_resource: vpc}}}
        subnet:
          type: AWS::EC2::Subnet
          properties: {VpcId: {get_resource: vpc}, CidrBlock: 10.1.0.0/24}
        vpc: {type: AWS::EC2::VPC}
    """,
    full="""
        eip: {Domain: vpc}
        nic: {PrivateIpAddress: 10.1.0.5, GroupSet: [], Description: front}
    """,
    expect={"nic.PrivateIpAddress": "10.1.0.5", "eip.show.fixed_ip_address": "10.1.0.5"},
    changes=[
        Change(
            "groups",
            "nic: {GroupSet: null, Description: back}",
            expect={"nic.show.security_groups": bool, "nic.show.description": "back"},
        ),
        Change(
            "the interface is replaced",
            "nic: {PrivateIpAddress: 10.1.0.6}",
            replaces="nic",
            expect={"eip.show.fixed_ip_address": "10.1.0.6"},
            on_lab=False,
        ),
    ],
)

SERVERS = Case(
    "floating IPs on servers",
    minimal="""
        one: &server
          type: OS::Nova::Server
          properties: {image: cirros, flavor: m1.tiny, networks: [{network: private}]}
        two: *server
        three: *server
        spare: *server
        fip: {type: OS::Nova::FloatingIP}
        nova:
          type: OS::Nova::FloatingIPAssociation
          properties: {floating_ip: {get_resource: fip}, server_id: {get_resource: one}}
        bound: {type: AWS::EC2::EIP, properties: {InstanceId: {get_resource: two}}}
        eip: {type: AWS::EC2::EIP}
        aws:
          type: AWS::EC2::EIPAssociation
          properties: {EIP: {get_resource: eip}, InstanceId: {get_resource: three}}
    """,
    expect={f"{name}.show.port_id": bool for name in ("fip", "bound", "eip")},
    changes=[
        Change(
            "to another server",
            "{nova: {server_id: {get_resource: spare}}, bound: {InstanceId: null}}",
            expect={"fip.show.port_id": bool, "bound.show.port_id": None},
        )
    ],
)

CASES = [VPC, SERVERS]
