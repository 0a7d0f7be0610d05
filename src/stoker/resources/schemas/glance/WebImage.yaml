description: An image that Glance downloads from a URL.
properties:
  name: {description: Its name. By default one is generated., type: string}
  id: {description: Its ID. Glance never accepts the same one twice., type: string}
  min_disk:
    description: The disk that it needs, in GB.
    type: integer
    default: 0
    constraints:
    - range: {min: 0}
  min_ram:
    description: The memory that it needs, in MB.
    type: integer
    default: 0
    constraints:
    - range: {min: 0}
  protected: {description: 'Refuse to delete it, even with the stack.', type: boolean, default: false,
    update: true}
  disk_format:
    description: The format of its disk.
    type: string
    required: true
    constraints:
    - allowed_values: [ami, ari, aki, vhd, vhdx, vmdk, raw, qcow2, vdi, iso, ploop]
  container_format:
    description: What the disk is packed in.
    type: string
    required: true
    constraints:
    - allowed_values: [ami, ari, aki, bare, ovf, ova, docker]
  location: {description: The URL to download., type: string, required: true}
  tags: {description: Labels to find it by., type: list, update: true}
  architecture: {description: The processor that it runs on., type: string, update: true}
  kernel_id:
    description: The image of its kernel, for the format ami.
    type: string
    update: true
    constraints:
    - {allowed_pattern: '^([0-9a-fA-F]){8}-([0-9a-fA-F]){4}-([0-9a-fA-F]){4}-([0-9a-fA-F]){4}-([0-9a-fA-F]){12}$'}
  os_distro: {description: Its operating system., type: string, update: true}
  os_version: {description: The version of its operating system., type: string, update: true}
  owner: {description: The ID of the project that owns it., type: string, update: true}
  extra_properties:
    description: Further keys and values.
    type: map
    default: {}
    update: true
  visibility:
    description: Who can see it.
    type: string
    default: private
    update: true
    constraints:
    - allowed_values: [public, private, community, shared]
  ramdisk_id:
    description: The image of its initial RAM disk, for the format ami.
    type: string
    update: true
    constraints:
    - {allowed_pattern: '^([0-9a-fA-F]){8}-([0-9a-fA-F]){4}-([0-9a-fA-F]){4}-([0-9a-fA-F]){4}-([0-9a-fA-F]){12}$'}
  active: {description: Whether servers may boot from it., type: boolean, default: true, update: true}
  members:
    description: The IDs of the projects that a shared image is offered to.
    type: list
    update: true
    items: {type: string}
