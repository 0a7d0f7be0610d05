description: How the traffic of a VPN is protected.
properties:
  name: {description: "The policy's name. By default, a name is generated.", type: string, update: true}
  description: {description: A description of the policy., type: string, update: true}
  transform_protocol:
    description: The IPsec protocol.
    type: string
    default: esp
    constraints:
    - {allowed_values: [esp, ah, ah-esp]}
  encapsulation_mode:
    description: Whether whole packets or only their payloads are wrapped.
    type: string
    default: tunnel
    constraints:
    - {allowed_values: [tunnel, transport]}
  auth_algorithm:
    description: The hash algorithm. The default is sha256.
    type: string
    constraints:
    - {allowed_values: [sha1, sha256, sha384, sha512, aes-xcbc, aes-cmac]}
  encryption_algorithm:
    description: The cipher.
    type: string
    default: aes-128
    constraints:
    - {allowed_values: [3des, aes-128, aes-192, aes-256, aes-128-ccm-8, aes-192-ccm-8, aes-256-ccm-8,
        aes-128-ccm-12, aes-192-ccm-12, aes-256-ccm-12, aes-128-ccm-16, aes-192-ccm-16, aes-256-ccm-16,
        aes-128-gcm-8, aes-192-gcm-8, aes-256-gcm-8, aes-128-gcm-12, aes-192-gcm-12, aes-256-gcm-12, aes-128-gcm-16,
        aes-192-gcm-16, aes-256-gcm-16, aes-128-ctr, aes-192-ctr, aes-256-ctr]}
  lifetime:
    description: How long a key lasts.
    type: map
    keys:
      units:
        description: The unit of the lifetime.
        type: string
        default: seconds
        constraints:
        - {allowed_values: [seconds, kilobytes]}
      value: {description: "The lifetime, in those units.", type: integer, default: 3600}
  pfs:
    description: The Diffie-Hellman group for forward secrecy.
    type: string
    default: group5
    constraints:
    - {allowed_values: [group2, group5, group14, group15, group16, group17, group18, group19, group20,
        group21, group22, group23, group24, group25, group26, group27, group28, group29, group30, group31]}
attributes:
  auth_algorithm: {description: The hash algorithm., type: string}
  description: {description: The policy's description., type: string}
  encapsulation_mode: {description: Whether whole packets or only their payloads are wrapped., type: string}
  encryption_algorithm: {description: The cipher., type: string}
  lifetime: {description: How long a key lasts., type: map}
  name: {description: The policy's name., type: string}
  pfs: {description: The Diffie-Hellman group for forward secrecy., type: string}
  tenant_id: {description: The project that owns the policy., type: string}
  transform_protocol: {description: The IPsec protocol., type: string}
