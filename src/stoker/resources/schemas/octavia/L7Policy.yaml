description: What a listener does with the requests that match all of a set of rules.
properties:
  name:
    type: string
    description: The policy's name. By default, a name is generated.
    update: true
  description:
    type: string
    description: A description of the policy.
    update: true
  admin_state_up:
    type: boolean
    description: False takes the policy out of service.
    default: true
    update: true
  action:
    type: string
    description: What happens to a matching request.
    required: true
    update: true
    constraints:
    - {allowed_values: [REJECT, REDIRECT_TO_POOL, REDIRECT_TO_URL]}
  redirect_pool:
    type: string
    description: The pool, for REDIRECT_TO_POOL.
    update: true
    lookup: pool
    constraints:
    - {custom_constraint: octavia.pool}
  redirect_url:
    type: string
    description: The URL, for REDIRECT_TO_URL.
    update: true
  position:
    type: number
    description: The policy's position among the listener's policies, from 1. The default is last.
    update: true
    constraints:
    - {range: {min: 1}}
  listener:
    type: string
    description: The listener that the policy belongs to.
    required: true
    lookup: listener
    constraints:
    - {custom_constraint: octavia.listener}
attributes:
  rules:
    type: list
    description: The policy's rules.
    volatile: true
    linked_by: ["OS::Octavia::L7Rule.l7policy"]
