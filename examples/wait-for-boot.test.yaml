steps:
  - name: the stack waits for the server's signal
    expect:
      - resource('server').properties.user_data.indexOf('curl') >= 0
      - $.outputs.signals != null
