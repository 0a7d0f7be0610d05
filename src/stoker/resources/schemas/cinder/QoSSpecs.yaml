properties:
  name: {type: string}
  specs: {type: map, required: true, update: true}
