description: A temporary URL in Swift to which guests send signals.
attributes:
  token:
    type: string
    description: The secret for the X-Auth-Token header. Empty when the URL is in Swift.
    secret: true
  endpoint: {type: string, description: The URL for signals., secret: true}
  curl_cli:
    type: string
    description: A curl command that sends a signal. Add --data-binary to send a body.
    secret: true
