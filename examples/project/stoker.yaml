stacks:
  network:
    template: network.yaml

  dev:
    template: shop.yaml
    parameters: {size: 1}
    parameters_from:
      network: {stack: network, output: network}
      db_password: {env: DEV_DB_PASSWORD}
    allow_data_loss: ["*"]

  prod:
    template: shop.yaml
    environments: [prod.yaml]
    parameters_from:
      network: {stack: network, output: network}
      # On a real cloud, keep it in Barbican: {barbican: prod-db-password}
      db_password: {env: PROD_DB_PASSWORD}
    protect: [data]
    allow_data_loss: ["web/*"]

rules:
  - name: no SSH from the whole internet
    each: opening
    where: $.source in ['0.0.0.0/0', '::/0'] and $.protocol in [tcp, any]
    assert: $.from_port > 22 or $.to_port < 22
