from stoker.cloud import connect
from stoker.preview.reading import read_project
from tests.support.world import hot, ref, resource

SERVICE = hot(
    {
        "net": resource("OS::Neutron::Net"),
        "subnet": resource("OS::Neutron::Subnet", network=ref("net"), cidr="10.1.0.0/24"),
        "lb": resource("OS::Octavia::LoadBalancer", vip_subnet=ref("subnet")),
        "pool": resource(
            "OS::Octavia::Pool", loadbalancer=ref("lb"), protocol="TCP", lb_algorithm="ROUND_ROBIN"
        ),
        "member": resource(
            "OS::Octavia::PoolMember", pool=ref("pool"), address="10.1.0.9", protocol_port=80
        ),
    }
)


def read(world, *kinds):
    async def reading():
        async with await connect(world.sandbox.credentials(), transport=world.sandbox) as cloud:
            return await read_project(cloud, *kinds)

    return world.run(reading())


def test_every_kind_is_read_with_its_children_and_without_stack_marks(world):
    world.up(SERVICE)
    project, ids = read(world), world.ids()
    assert project.unread == {}
    assert project.get("pool member", ids["member"])["pool_id"] == ids["pool"]
    assert "public" in {network["name"] for network in project.of("network")}
    assert project.of("security group rule")
    assert "stoker-stack-mark" not in {image["name"] for image in project.of("image")}


def test_only_the_wanted_kinds_and_their_parents_are_read(world):
    world.up(SERVICE)
    assert sorted(read(world, ["pool member"]).kinds()) == ["pool", "pool member"]


def test_an_admin_gets_other_projects_ports_only_on_networks_that_it_can_use(admin_world):
    def create(kind, cloud, **fields):
        call = admin_world.sandbox.call
        return call("network", "POST", f"/v2.0/{kind}s", {kind: fields}, cloud=cloud)[kind]["id"]

    near = create("port", "lab-alt", network_id=create("network", "lab-admin", shared=True))
    far = create("port", "lab-alt", network_id=create("network", "lab-alt"))
    project = read(admin_world, ["port", "security group"])
    assert project.get("security group", project.get("port", near)["security_groups"][0])
    assert project.get("port", far) is None
