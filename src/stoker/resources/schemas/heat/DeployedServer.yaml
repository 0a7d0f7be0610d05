properties:
  name: {type: string, update: true}
  metadata: {type: map, update: true, deprecated: true}
  software_config_transport:
    type: string
    default: POLL_SERVER_CFN
    update: true
    constraints:
    - allowed_values: [POLL_SERVER_CFN, POLL_SERVER_HEAT, POLL_TEMP_URL, ZAQAR_MESSAGE]
  deployment_swift_data:
    type: map
    default: {}
    update: true
    keys:
      container:
        type: string
        constraints:
        - length: {min: 1}
      object:
        type: string
        constraints:
        - length: {min: 1}
attributes:
  name: {type: string}
  os_collect_config: {type: map}
