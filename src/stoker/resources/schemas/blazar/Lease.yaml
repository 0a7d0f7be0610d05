description: Reserves hosts, or capacity for servers, for a period.
properties:
  name: {type: string, description: The lease's name., required: true}
  start_date:
    type: string
    description: When the lease starts, in UTC.
    required: true
    constraints:
    - {allowed_pattern: '\d{4}-\d{2}-\d{2}\s\d{2}:\d{2}'}
  end_date:
    type: string
    description: When the lease ends, in UTC.
    required: true
    constraints:
    - {allowed_pattern: '\d{4}-\d{2}-\d{2}\s\d{2}:\d{2}'}
  before_end_date:
    type: string
    description: When the before_end actions run, in UTC.
    constraints:
    - {allowed_pattern: '\d{4}-\d{2}-\d{2}\s\d{2}:\d{2}'}
  reservations:
    type: list
    description: The lease's reservations.
    required: true
    items:
      type: map
      keys:
        resource_type:
          type: string
          description: Whole hosts, or capacity for servers.
          required: true
          constraints:
          - {allowed_values: ['virtual:instance', 'physical:host']}
        min:
          type: integer
          description: The fewest hosts.
          constraints:
          - {range: {min: 1}}
        max:
          type: integer
          description: The most hosts.
          constraints:
          - {range: {min: 1}}
        hypervisor_properties: {type: string, description: 'A filter on hypervisors, as JSON.'}
        resource_properties: {type: string, description: 'A filter on extra capabilities, as JSON.'}
        before_end:
          type: string
          description: What to do before the lease ends.
          default: default
          constraints:
          - {allowed_values: [default, snapshot]}
        amount:
          type: integer
          description: The number of servers.
          constraints:
          - {range: {min: 0, max: 2147483647}}
        vcpus:
          type: integer
          description: The number of virtual CPUs.
          constraints:
          - {range: {min: 0, max: 2147483647}}
        memory_mb:
          type: integer
          description: Memory, in MB.
          constraints:
          - {range: {min: 0, max: 2147483647}}
        disk_gb:
          type: integer
          description: Each server's disk, in GB.
          constraints:
          - {range: {min: 0, max: 2147483647}}
        affinity: {type: boolean, description: Whether the servers share a host., default: false}
  events:
    type: list
    description: The lease's events.
    default: []
    items:
      type: map
      keys:
        event_type: {type: string, description: The kind of event., required: true}
        time: {type: string, description: When the event happens., required: true}
attributes:
  name: {type: string, description: The lease's name.}
  start_date: {type: string, description: "When the lease starts, in UTC."}
  end_date: {type: string, description: "When the lease ends, in UTC."}
  created_at: {type: string, description: When the lease was created.}
  updated_at: {type: string, description: When the lease last changed.}
  status: {type: string, description: The lease's status.}
  degraded: {type: boolean, description: Whether some reserved resources are unavailable.}
  user_id: {type: string, description: The ID of the lease's user.}
  project_id: {type: string, description: The ID of the lease's project.}
  trust_id: {type: string, description: The ID of the trust that Blazar acts on.}
  reservations:
    type: list
    description: The lease's reservations.
    volatile: true
  events:
    type: list
    description: The lease's events.
    volatile: true
