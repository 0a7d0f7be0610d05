description: A signature that gives access to a queue without an account.
properties:
  queue: {type: string, description: The queue's name., required: true}
  paths: {type: list, description: "The paths that may be accessed: messages, subscriptions or claims."}
  ttl: {type: integer, description: "How long the signature lasts, in seconds."}
  methods:
    type: list
    description: The HTTP methods that may be used.
    items:
      type: string
      constraints:
      - {allowed_values: [GET, DELETE, PATCH, POST, PUT]}
attributes:
  signature: {type: any, description: The signature., secret: true}
  expires: {type: any, description: When the signature expires.}
  paths: {type: any, description: "The paths that may be accessed: messages, subscriptions or claims."}
  methods: {type: any, description: The HTTP methods that may be used.}
  project: {type: any, description: The ID of the queue's project.}
  query_str: {type: any, description: "The signature and its parameters, as a URL query string.", secret: true}
