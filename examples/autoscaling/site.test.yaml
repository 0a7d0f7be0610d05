steps:
  - name: it starts with one server, and two alarms that can scale it
    expect:
      - $.outputs.servers = 1
      - reach('internet', 'balancer:80')
      - each: resource
        where: $.type.startsWith('OS::Aodh::')
        assert: $.properties.alarm_actions[0].startsWith('trust+http')
