properties:
  name: {type: string}
  description: {type: string}
  shared: {type: boolean, default: false}
attributes:
  name: {type: string}
  description: {type: string}
  shared: {type: string}
