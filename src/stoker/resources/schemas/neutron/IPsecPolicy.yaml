properties:
  name: {type: string, update: true}
  description: {type: string, update: true}
  transform_protocol:
    type: string
    default: esp
    constraints:
    - allowed_values: [esp, ah, ah-esp]
  encapsulation_mode:
    type: string
    default: tunnel
    constraints:
    - allowed_values: [tunnel, transport]
  auth_algorithm:
    type: string
    default: sha1
    constraints:
    - allowed_values: [sha1, sha256, sha384, sha512, aes-xcbc, aes-cmac]
  encryption_algorithm:
    type: string
    default: aes-128
    constraints:
    - allowed_values: [3des, aes-128, aes-192, aes-256, aes-128-ccm-8, aes-192-ccm-8, aes-256-ccm-8, aes-128-ccm-12,
        aes-192-ccm-12, aes-256-ccm-12, aes-128-ccm-16, aes-192-ccm-16, aes-256-ccm-16, aes-128-gcm-8,
        aes-192-gcm-8, aes-256-gcm-8, aes-128-gcm-12, aes-192-gcm-12, aes-256-gcm-12, aes-128-gcm-16,
        aes-192-gcm-16, aes-256-gcm-16, aes-128-ctr, aes-192-ctr, aes-256-ctr]
  lifetime:
    type: map
    keys:
      units:
        type: string
        default: seconds
        constraints:
        - allowed_values: [seconds, kilobytes]
      value: {type: integer, default: 3600}
  pfs:
    type: string
    default: group5
    constraints:
    - allowed_values: [group2, group5, group14, group15, group16, group17, group18, group19, group20,
        group21, group22, group23, group24, group25, group26, group27, group28, group29, group30, group31]
attributes:
  auth_algorithm: {type: string}
  description: {type: string}
  encapsulation_mode: {type: string}
  encryption_algorithm: {type: string}
  lifetime: {type: map}
  name: {type: string}
  pfs: {type: string}
  tenant_id: {type: string}
  transform_protocol: {type: string}
