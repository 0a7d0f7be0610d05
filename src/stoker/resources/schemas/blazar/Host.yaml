description: Makes a compute host available to leases.
properties:
  name: {type: string, description: The name of the compute host., required: true}
  extra_capability: {type: map, description: Extra capabilities that leases can filter on.}
attributes:
  hypervisor_hostname: {type: string, description: The hypervisor's host name.}
  hypervisor_type: {type: string, description: The kind of hypervisor.}
  hypervisor_version: {type: integer, description: The hypervisor's version.}
  vcpus: {type: integer, description: The number of virtual CPUs.}
  cpu_info: {type: map, description: Facts about the host's CPU.}
  memory_mb: {type: integer, description: 'Memory, in MB.'}
  local_gb: {type: integer, description: "The host's disk, in GB."}
  service_name: {type: string, description: The name of the host's compute service.}
  reservable: {type: boolean, description: Whether the host can be reserved.}
  status: {type: string, description: The host's status.}
  trust_id: {type: string, description: The ID of the trust that Blazar acts on.}
  extra_capability: {type: map, description: Extra capabilities that leases can filter on.}
  created_at: {type: string, description: When the host was created.}
  updated_at: {type: string, description: When the host last changed.}
