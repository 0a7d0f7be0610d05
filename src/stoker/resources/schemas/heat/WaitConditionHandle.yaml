description: An address and a secret with which guests send signals.
properties:
  signal_transport:
    description: How the guest sends its signal.
    type: string
    default: TOKEN_SIGNAL
    constraints:
    - allowed_values: [CFN_SIGNAL, TEMP_URL_SIGNAL, HEAT_SIGNAL, NO_SIGNAL, ZAQAR_SIGNAL, TOKEN_SIGNAL]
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
  signal:
    type: string
    description: JSON text whose alarm_url takes signals, for the transports other than TOKEN_SIGNAL.
    secret: true
