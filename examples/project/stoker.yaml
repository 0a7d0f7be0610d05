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
