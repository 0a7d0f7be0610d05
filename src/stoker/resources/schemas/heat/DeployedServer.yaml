description: A machine that Stoker did not create, as a target for software deployments.
properties:
  name: {description: The server's name., type: string, update: true}
  metadata:
    description: Has no effect. Use the resource's metadata section.
    type: map
    update: true
    deprecated: true
  software_config_transport:
    description: How the agent fetches its deployments.
    type: string
    default: POLL_SERVER_CFN
    update: true
    constraints:
    - allowed_values: [POLL_SERVER_CFN, POLL_SERVER_HEAT, POLL_TEMP_URL, ZAQAR_MESSAGE]
  deployment_swift_data:
    description: Where in Swift the agent polls.
    type: map
    default: {}
    update: true
    keys:
      container:
        description: The container's name.
        type: string
        constraints:
        - length: {min: 1}
      object:
        description: The object's name.
        type: string
        constraints:
        - length: {min: 1}
attributes:
  name: {type: string, description: The server's name.}
  os_collect_config:
    type: map
    description: The settings with which os-collect-config finds its deployments.
    secret: true
