stack: network
steps:
  - name: the stack gives its readers the network's ID
    expect:
      - $.outputs.network = resource('network').id
