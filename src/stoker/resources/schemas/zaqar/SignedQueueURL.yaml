properties:
  queue: {type: string, required: true}
  paths: {type: list}
  ttl: {type: integer}
  methods:
    type: list
    items:
      type: string
      constraints:
      - allowed_values: [GET, DELETE, PATCH, POST, PUT]
attributes:
  signature: {type: any}
  expires: {type: any}
  paths: {type: any}
  methods: {type: any}
  project: {type: any}
  query_str: {type: any}
