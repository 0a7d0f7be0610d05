description: Resources of several types that share their properties, created one after another.
any_attribute: true
properties:
  resources:
    description: The type of each member.
    type: list
    required: true
    update: true
  concurrent:
    description: Whether the members are created all at once.
    type: boolean
    default: false
  resource_properties: {description: The properties of every member., type: map}
attributes:
  refs: {type: list, description: 'The reference of each member, in order.'}
  attributes:
    type: map
    description: "With an attribute's name as the path: that attribute's value, by member name."
