stack: prod
parameters: {network: private, db_password: for-tests-only}
steps:
  - name: prod has two web servers, and its data is protected
    expect:
      - $.outputs.servers.len() = 2
      - resource('data').protected

  - name: the data cannot be deleted
    command: down
    error: it is protected
