terraform {
  required_providers {
    openstack = { source = "registry.terraform.io/hashicorp/openstack" }
  }
}

variable "external" {}

resource "openstack_networking_network_v2" "this" {
  name = "shop"
}

resource "openstack_networking_subnet_v2" "this" {
  network_id = openstack_networking_network_v2.this.id
  cidr       = "10.42.0.0/24"
}

resource "openstack_networking_router_v2" "edge" {
  external_network_id = var.external
}

resource "openstack_networking_router_interface_v2" "edge" {
  router_id = openstack_networking_router_v2.edge.id
  subnet_id = openstack_networking_subnet_v2.this.id
}

resource "openstack_networking_router_route_v2" "office" {
  router_id        = openstack_networking_router_interface_v2.edge.router_id
  destination_cidr = "192.0.2.0/24"
  next_hop         = "10.42.0.250"
}

output "network" {
  value      = openstack_networking_network_v2.this.id
  depends_on = [openstack_networking_router_interface_v2.edge]
}
