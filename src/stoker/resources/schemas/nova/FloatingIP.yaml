status: hidden
properties:
  pool: {type: string}
attributes:
  pool: {type: string}
  ip: {type: string}
