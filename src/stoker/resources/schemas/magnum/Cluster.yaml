description: A cluster for containers.
properties:
  name: {type: string, description: The cluster's name.}
  cluster_template:
    type: string
    description: The template that the cluster is created from.
    required: true
    lookup: cluster_template
    constraints:
    - {custom_constraint: magnum.cluster_template}
  keypair:
    type: string
    description: The key pair for logging in to nodes.
    constraints:
    - {custom_constraint: nova.keypair}
    lookup: keypair
  node_count:
    type: integer
    description: The number of workers.
    default: 1
    update: true
    constraints:
    - {range: {min: 1}}
  master_count:
    type: integer
    description: The number of masters.
    default: 1
    update: true
    constraints:
    - {range: {min: 1}}
  discovery_url: {type: string, description: The URL at which nodes find each other., update: true}
  create_timeout:
    type: integer
    description: How long creating the cluster may take, in minutes.
    default: 60
    update: true
    constraints:
    - {range: {min: 0}}
attributes:
  api_address: {type: string, description: The URL of the cluster's API.}
  stack_id: {type: string, description: The ID of the stack that Magnum created for the cluster.}
  coe_version: {type: string, description: The orchestrator's version.}
  master_addresses: {type: list, description: The masters' addresses.}
  status: {type: string, description: The cluster's status.}
  master_count: {type: integer, description: The number of masters.}
  node_addresses: {type: list, description: The workers' addresses.}
  status_reason: {type: string, description: The reason for the cluster's status.}
  node_count: {type: integer, description: The number of workers.}
  name: {type: string, description: The cluster's name.}
  container_version: {type: string, description: The container runtime's version.}
  discovery_url: {type: string, description: The URL at which nodes find each other.}
  cluster_template_id: {type: string, description: The ID of the cluster's template.}
  keypair: {type: string, description: The key pair for logging in to nodes.}
  create_timeout: {type: integer, description: "How long creating the cluster may take, in minutes."}
