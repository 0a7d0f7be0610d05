description: A tunnel from a VPN service to another site.
properties:
  name: {description: "The connection's name. By default, a name is generated.", type: string, update: true}
  description: {description: A description of the connection., type: string, update: true}
  peer_address: {description: The far end's address or host name., type: string, required: true}
  peer_id: {description: The identity that the far end gives., type: string, required: true}
  peer_cidrs:
    description: The ranges behind the far end.
    type: list
    required: true
    items:
      type: string
      constraints:
      - {custom_constraint: net_cidr}
  mtu: {description: 'The largest packet, in bytes.', type: integer, default: 1500}
  dpd:
    description: Dead peer detection settings.
    type: map
    keys:
      actions:
        description: The action to take when the peer is dead.
        type: string
        default: hold
        constraints:
        - {allowed_values: [clear, disabled, hold, restart, restart-by-peer]}
      interval: {description: Seconds between probes., type: integer, default: 30}
      timeout: {description: Seconds without a reply after which the peer is considered dead., type: integer, default: 120}
  psk: {description: The key that both ends share., type: string, required: true, secret: true}
  initiator:
    description: Whether this end may start the connection.
    type: string
    default: bi-directional
    constraints:
    - {allowed_values: [bi-directional, response-only]}
  admin_state_up: {description: Whether the connection is administratively up., type: boolean, default: true, update: true}
  ikepolicy_id: {description: The IKE policy., type: string, required: true}
  ipsecpolicy_id: {description: The IPsec policy., type: string, required: true}
  vpnservice_id: {description: The VPN service., type: string, required: true}
attributes:
  admin_state_up: {description: Whether the connection is administratively up., type: string}
  auth_mode: {description: How the two ends authenticate., type: string}
  description: {description: The connection's description., type: string}
  dpd: {description: Dead peer detection settings., type: map}
  ikepolicy_id: {description: The IKE policy., type: string}
  initiator: {description: Whether this end may start the connection., type: string}
  ipsecpolicy_id: {description: The IPsec policy., type: string}
  mtu: {description: 'The largest packet, in bytes.', type: string}
  name: {description: The connection's name., type: string}
  peer_address: {description: The far end's address or host name., type: string}
  peer_cidrs: {description: The ranges behind the far end., type: list}
  peer_id: {description: The identity that the far end gives., type: string}
  psk: {description: The key that both ends share., type: string, secret: true}
  route_mode: {description: How routes to the far end are learnt., type: string}
  status: {description: The connection's status in Neutron., type: string}
  tenant_id: {description: The project that owns the connection., type: string}
  vpnservice_id: {description: The VPN service., type: string}
