properties:
  TemplateURL: {type: string, required: true, update: true}
  TimeoutInMinutes: {type: integer, update: true}
  Parameters: {type: map, update: true}
