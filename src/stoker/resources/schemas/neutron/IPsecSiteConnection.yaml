description: A tunnel from a VPN service to another site.
properties:
  name: {description: Its name. One is generated if none is given., type: string, update: true}
  description: {description: Free text about it., type: string, update: true}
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
    description: How a dead peer is noticed.
    type: map
    keys:
      actions:
        description: What is done about it.
        type: string
        default: hold
        constraints:
        - {allowed_values: [clear, disabled, hold, restart, restart-by-peer]}
      interval: {description: Seconds between probes., type: integer, default: 30}
      timeout: {description: Seconds of silence that count as dead., type: integer, default: 120}
  psk: {description: The key that both ends share., type: string, required: true, secret: true}
  initiator:
    description: Whether this end may start the connection.
    type: string
    default: bi-directional
    constraints:
    - {allowed_values: [bi-directional, response-only]}
  admin_state_up: {description: Whether it is switched on., type: boolean, default: true, update: true}
  ikepolicy_id: {description: The IKE policy., type: string, required: true}
  ipsecpolicy_id: {description: The IPsec policy., type: string, required: true}
  vpnservice_id: {description: The VPN service., type: string, required: true}
attributes:
  admin_state_up: {description: Whether it is switched on., type: string}
  auth_mode: {description: How the two ends authenticate., type: string}
  description: {description: Its description., type: string}
  dpd: {description: How a dead peer is noticed., type: map}
  ikepolicy_id: {description: The IKE policy., type: string}
  initiator: {description: Whether this end may start the connection., type: string}
  ipsecpolicy_id: {description: The IPsec policy., type: string}
  mtu: {description: 'The largest packet, in bytes.', type: string}
  name: {description: Its name., type: string}
  peer_address: {description: The far end's address or host name., type: string}
  peer_cidrs: {description: The ranges behind the far end., type: list}
  peer_id: {description: The identity that the far end gives., type: string}
  psk: {description: The key that both ends share., type: string, secret: true}
  route_mode: {description: How routes to the far end are learnt., type: string}
  status: {description: Its status in Neutron., type: string}
  tenant_id: {description: The project that owns it., type: string}
  vpnservice_id: {description: The VPN service., type: string}
