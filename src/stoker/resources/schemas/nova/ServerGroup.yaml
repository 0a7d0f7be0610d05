description: A rule on whether servers share hosts. They join it through the scheduler hint `group`.
properties:
  name: {description: "The server group's name. By default, a name is generated.", type: string}
  policies:
    description: One policy. A soft policy is ignored when no host satisfies it.
    type: list
    default: [anti-affinity]
    constraints:
    - allowed_values: [anti-affinity, affinity, soft-anti-affinity, soft-affinity]
    items: {type: string}
  rules:
    description: Limits, for the policy anti-affinity.
    type: map
    keys:
      max_server_per_host: {description: How many members may share a host., type: number}
