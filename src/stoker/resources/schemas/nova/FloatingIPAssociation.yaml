description: Associates a floating IP with a server.
status: hidden
properties:
  server_id:
    description: The server.
    type: string
    required: true
    update: true
    constraints:
    - {custom_constraint: nova.server}
  floating_ip: {description: 'The floating IP, by ID or address.', type: string, required: true, update: true}
successor: OS::Neutron::FloatingIPAssociation
