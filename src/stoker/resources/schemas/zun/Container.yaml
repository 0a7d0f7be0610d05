properties:
  name: {type: string, update: true}
  image: {type: string, required: true}
  command: {type: string}
  cpu: {type: number, update: true}
  memory: {type: integer, update: true}
  environment: {type: map}
  workdir: {type: string}
  labels: {type: map}
  image_pull_policy:
    type: string
    constraints:
    - allowed_values: [ifnotpresent, always, never]
  restart_policy: {type: string}
  interactive: {type: boolean}
  tty: {type: boolean}
  image_driver:
    type: string
    constraints:
    - allowed_values: [docker, glance]
  hints: {type: map}
  hostname: {type: string}
  security_groups:
    type: list
    default: []
  mounts:
    type: list
    items:
      type: map
      keys:
        volume_id:
          type: string
          constraints:
          - {custom_constraint: cinder.volume}
        volume_size: {type: integer}
        mount_path: {type: string, required: true}
  networks:
    type: list
    update: true
    items:
      type: map
      keys:
        network:
          type: string
          lookup: network
          constraints:
          - {custom_constraint: neutron.network}
        fixed_ip:
          type: string
          constraints:
          - {custom_constraint: ip_addr}
        port:
          type: string
          lookup: port
          constraints:
          - {custom_constraint: neutron.port}
attributes:
  name: {type: string}
  addresses: {type: map}
