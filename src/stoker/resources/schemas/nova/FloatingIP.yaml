description: A floating IP, in the spelling of Nova.
status: hidden
properties:
  pool: {description: The external network. It can be left out if there is only one., type: string, lookup: network}
attributes:
  pool: {description: The ID of its external network., type: string}
  ip: {description: The floating address., type: string}
successor: OS::Neutron::FloatingIP
