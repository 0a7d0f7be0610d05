properties:
  name: {type: string, update: true}
  description: {type: string, update: true}
  type: {type: string, required: true, update: true}
  enabled: {type: boolean, default: true, update: true}
