properties:
  name: {type: string, update: true}
  description: {type: string, update: true}
  enabled: {type: boolean, default: true, update: true}
