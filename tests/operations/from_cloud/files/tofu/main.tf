# There is no volume: this provider looks for Cinder under a type that the lab's catalog lacks.

terraform {
  required_providers {
    openstack = { source = "registry.terraform.io/hashicorp/openstack" }
  }
}

variable "password" {
  default   = "hunter2-hunter2"
  sensitive = true
}

data "openstack_networking_network_v2" "public" {
  name = "public"
}

module "net" {
  source   = "./net"
  external = data.openstack_networking_network_v2.public.id
}

resource "openstack_networking_secgroup_v2" "web" {
  name                 = "web"
  delete_default_rules = true
}

resource "openstack_networking_secgroup_rule_v2" "open" {
  for_each          = { ssh = 22, https = 443 }
  security_group_id = openstack_networking_secgroup_v2.web.id
  direction         = "ingress"
  ethertype         = "IPv4"
  protocol          = "tcp"
  port_range_min    = each.value
  port_range_max    = each.value
}

resource "openstack_compute_instance_v2" "web" {
  count           = 1
  name            = "web-${count.index}"
  image_name      = "cirros"
  flavor_name     = "m1.tiny"
  admin_pass      = var.password
  user_data       = "#!/bin/sh\necho ${var.password}\n"
  security_groups = [openstack_networking_secgroup_v2.web.name]
  network {
    uuid = module.net.network
  }
}

resource "openstack_networking_port_v2" "vip" {
  network_id = module.net.network
}

resource "openstack_networking_floatingip_v2" "vip" {
  pool = "public"
}

resource "openstack_networking_floatingip_associate_v2" "vip" {
  floating_ip = openstack_networking_floatingip_v2.vip.address
  port_id     = openstack_networking_port_v2.vip.id
}

resource "openstack_networking_network_v2" "gone" {
  name = "gone"
}
