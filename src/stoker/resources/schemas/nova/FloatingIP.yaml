description: A floating IP, with Nova's properties.
status: hidden
properties:
  pool: {description: The external network. Optional if the cloud has only one., type: string, lookup: network}
attributes:
  pool: {description: The ID of the floating IP's external network., type: string}
  ip: {description: The floating address., type: string}
successor: OS::Neutron::FloatingIP
