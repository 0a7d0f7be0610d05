heat_template_version: wallaby
description: One web server. It joins the load balancer's pool once it answers requests.

parameters:
  image: {type: string}
  flavor: {type: string}
  subnet: {type: string}
  firewall: {type: string}
  pool: {type: string}
  server_group: {type: string, description: The label by which the alarms find the server.}

resources:
  handle:
    type: OS::Heat::WaitConditionHandle

  server:
    type: OS::Nova::Server
    properties:
      image: {get_param: image}
      flavor: {get_param: flavor}
      networks: [{subnet: {get_param: subnet}}]
      security_groups: [{get_param: firewall}]
      metadata: {metering.server_group: {get_param: server_group}}
      user_data_format: RAW
      user_data:
        str_replace:
          params:
            $NOTIFY: {get_attr: [handle, curl_cli]}
          template: |
            #!/bin/sh -e
            mkdir -p /srv/www
            echo "Hello from $(hostname)" >/srv/www/index.html
            nohup python3 -m http.server 80 --directory /srv/www >/var/log/www.log 2>&1 &
            until curl --silent --fail http://127.0.0.1/; do sleep 1; done
            $NOTIFY --silent --show-error --data-binary '{"status": "SUCCESS"}'

  ready:
    type: OS::Heat::WaitCondition
    properties:
      handle: {get_resource: handle}
      timeout: 600

  member:
    type: OS::Octavia::PoolMember
    depends_on: ready
    properties:
      pool: {get_param: pool}
      subnet: {get_param: subnet}
      address: {get_attr: [server, first_address]}
      protocol_port: 80
