properties:
  resources: {type: list, required: true, update: true}
  concurrent: {type: boolean, default: false}
  resource_properties: {type: map}
attributes:
  refs: {type: list}
  attributes: {type: map}
