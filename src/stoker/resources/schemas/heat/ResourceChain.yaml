description: Resources of several types that share their properties, made one after another.
any_attribute: true
properties:
  resources:
    description: The type of each member.
    type: list
    required: true
    update: true
  concurrent:
    description: Whether the members are made all at once.
    type: boolean
    default: false
  resource_properties: {description: The properties of every member., type: map}
attributes:
  refs: {type: list, description: 'The reference of each member, in order.'}
  attributes:
    type: map
    description: 'Followed by an attribute''s name: its value by member name.'
