description: Several configs joined into one multipart message for cloud-init.
properties:
  group:
    description: The hook in the guest that applies the config.
    type: string
    default: Heat::Ungrouped
  parts:
    description: The parts, in order.
    type: list
    default: []
    items:
      type: map
      keys:
        config:
          description: The part's text, or the ID of a config.
          type: string
          required: true
        filename: {description: The part's file name., type: string}
        type:
          description: With multipart, the config's own parts are added one by one.
          type: string
          default: text
          constraints:
          - allowed_values: [text, multipart]
        subtype:
          description: The MIME subtype. By default the file name without its extension, or else plain.
          type: string
attributes:
  config: {type: string, description: The config as the multipart mime is stored.}
