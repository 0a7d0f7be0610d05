parameters: {servers: 2}
steps:
  - name: the balancer is the only way in
    expect:
      - each: opening
        assert: $.path = 'balancer' or $.through != null
      - reach('internet', 'balancer:80')
      - reach('web/0', 'database:5432')
      - not reach('internet', 'database:5432')
