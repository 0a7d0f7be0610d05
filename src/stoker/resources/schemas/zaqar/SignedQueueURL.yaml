description: A signature that gives access to a queue without an account.
properties:
  queue: {type: string, description: The queue's name., required: true}
  paths: {type: list, description: 'What may be reached, of messages, subscriptions and claims.'}
  ttl: {type: integer, description: 'How long it lasts, in seconds.'}
  methods:
    type: list
    description: The HTTP methods that may be used.
    items:
      type: string
      constraints:
      - {allowed_values: [GET, DELETE, PATCH, POST, PUT]}
attributes:
  signature: {type: any, description: The signature., secret: true}
  expires: {type: any, description: When it expires.}
  paths: {type: any, description: 'What may be reached, of messages, subscriptions and claims.'}
  methods: {type: any, description: The HTTP methods that may be used.}
  project: {type: any, description: The ID of the queue's project.}
  query_str: {type: any, description: 'All of it, as the query of a URL.', secret: true}
