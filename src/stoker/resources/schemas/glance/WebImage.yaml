description: An image that Glance downloads from a URL.
properties:
  name: {description: "The image's name. By default, a name is generated.", type: string}
  id: {description: The image's ID. Glance never accepts the same ID twice., type: string}
  min_disk:
    description: The disk that the image needs, in GB.
    type: integer
    default: 0
    constraints:
    - range: {min: 0}
  min_ram:
    description: The memory that the image needs, in MB.
    type: integer
    default: 0
    constraints:
    - range: {min: 0}
  protected: {description: "Refuse to delete the image, even with the stack.", type: boolean, default: false,
    update: true}
  disk_format:
    description: The format of the image's disk.
    type: string
    required: true
    constraints:
    - allowed_values: [ami, ari, aki, vhd, vhdx, vmdk, raw, qcow2, vdi, iso, ploop]
  container_format:
    description: The container format.
    type: string
    required: true
    constraints:
    - allowed_values: [ami, ari, aki, bare, ovf, ova, docker]
  location: {description: The URL to download., type: string, required: true}
  tags: {description: The image's tags., type: list, update: true}
  architecture: {description: The CPU architecture., type: string, update: true}
  kernel_id:
    description: The kernel image, for the format ami.
    type: string
    update: true
    constraints:
    - {allowed_pattern: '^([0-9a-fA-F]){8}-([0-9a-fA-F]){4}-([0-9a-fA-F]){4}-([0-9a-fA-F]){4}-([0-9a-fA-F]){12}$'}
  os_distro: {description: The image's operating system., type: string, update: true}
  os_version: {description: The version of the image's operating system., type: string, update: true}
  owner: {description: The ID of the project that owns the image., type: string, update: true}
  extra_properties:
    description: Further keys and values.
    type: map
    default: {}
    update: true
  visibility:
    description: Who can see the image.
    type: string
    default: private
    update: true
    constraints:
    - allowed_values: [public, private, community, shared]
  ramdisk_id:
    description: The initial RAM disk image, for the format ami.
    type: string
    update: true
    constraints:
    - {allowed_pattern: '^([0-9a-fA-F]){8}-([0-9a-fA-F]){4}-([0-9a-fA-F]){4}-([0-9a-fA-F]){4}-([0-9a-fA-F]){12}$'}
  active: {description: Whether servers may boot from the image., type: boolean, default: true, update: true}
  members:
    description: The IDs of the projects that a shared image is offered to.
    type: list
    update: true
    items: {type: string}
