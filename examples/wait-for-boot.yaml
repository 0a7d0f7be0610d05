heat_template_version: wallaby
description: >
  A server that says when it is ready, so that `up` ends only then. With no `stoker serve`,
  the signal travels through Swift.

parameters:
  image: {type: string, default: cirros}
  flavor: {type: string, default: m1.small}
  network: {type: string, default: private}

resources:
  handle:
    type: OS::Heat::WaitConditionHandle

  ready:
    type: OS::Heat::WaitCondition
    properties:
      handle: {get_resource: handle}
      timeout: 600

  server:
    type: OS::Nova::Server
    properties:
      image: {get_param: image}
      flavor: {get_param: flavor}
      networks: [{network: {get_param: network}}]
      user_data_format: RAW
      user_data:
        str_replace:
          params:
            $NOTIFY: {get_attr: [handle, curl_cli]}
          template: |
            #!/bin/sh
            # Set the server up here, then:
            $NOTIFY --data-binary "{\"status\": \"SUCCESS\", \"data\": \"$(uname -r)\"}"

outputs:
  signals:
    value: {get_attr: [ready, data]}
