steps:
  - name: only the application can reach the database
    parameters: {size: 1}
    expect:
      - reach('internet', 'balancer/balancer:80')
      - reach('application/0/server', 'database/server:5432')
      - not reach('internet', 'database/server:5432')

  - name: growing replaces nothing
    parameters: {size: 2}
    expect:
      - $.outputs.servers.len() = 2
      - each: change
        assert: $.action != 'replace' and $.harms = []

  - name: a new database image keeps the data
    command: plan
    parameters: {size: 2, database_image: U12-x86_64-cfntools}
    expect:
      - not 'database/data' in $.changes.select($.path)
