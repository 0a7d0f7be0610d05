description: A nested stack whose template is at a URL. Its outputs are the attributes Outputs.NAME.
any_attribute: true
properties:
  TemplateURL:
    description: Where the template is.
    type: string
    required: true
    update: true
  TimeoutInMinutes:
    description: Minutes that the nested stack may take.
    type: integer
    update: true
  Parameters: {description: Values for the nested stack's parameters., type: map, update: true}
