description: A running container.
properties:
  name: {type: string, description: The container's name., update: true}
  image: {type: string, description: The container's image., required: true}
  command: {type: string, description: "The command to run, split into words as a shell does."}
  cpu: {type: number, description: The number of virtual CPUs., update: true}
  memory: {type: integer, description: "The container's memory, in MB.", update: true}
  environment: {type: map, description: The container's environment variables.}
  workdir: {type: string, description: The container's working directory.}
  labels: {type: map, description: The container's labels.}
  image_pull_policy:
    type: string
    description: When the image is pulled.
    constraints:
    - {allowed_values: [ifnotpresent, always, never]}
  restart_policy: {type: string, description: 'One of no, always, unless-stopped, on-failure and on-failure:COUNT.'}
  interactive: {type: boolean, description: Whether the container's standard input stays open.}
  tty: {type: boolean, description: Whether the container has a terminal.}
  image_driver:
    type: string
    description: Where the image comes from.
    constraints:
    - {allowed_values: [docker, glance]}
  hints: {type: map, description: Hints for the scheduler.}
  hostname: {type: string, description: The container's host name.}
  security_groups:
    type: list
    description: The container's security groups.
    default: []
    items: {type: string, lookup: security_group}
  mounts:
    type: list
    description: The container's volumes.
    items:
      type: map
      keys:
        volume_id:
          type: string
          description: A volume to mount.
          constraints:
          - {custom_constraint: cinder.volume}
          lookup: volume
        volume_size: {type: integer, description: 'The size of a new volume, in GB.'}
        mount_path: {type: string, description: Where the volume is mounted., required: true}
  networks:
    type: list
    description: The networks that the container is on.
    update: true
    items:
      type: map
      keys:
        network:
          type: string
          description: A network.
          lookup: network
          constraints:
          - {custom_constraint: neutron.network}
        fixed_ip:
          type: string
          description: The container's address on that network.
          constraints:
          - {custom_constraint: ip_addr}
        port:
          type: string
          description: A port to use.
          lookup: port
          constraints:
          - {custom_constraint: neutron.port}
attributes:
  name: {type: string, description: The container's name.}
  addresses:
    type: map
    description: The container's addresses, by each network's ID and name.
    derived_from:
    - OS::Neutron::Port.fixed_ips
    - OS::Neutron::Net.name
    - OS::Neutron::ProviderNet.name
