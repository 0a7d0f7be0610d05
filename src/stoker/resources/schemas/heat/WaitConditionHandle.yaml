properties:
  signal_transport:
    type: string
    default: TOKEN_SIGNAL
    constraints:
    - allowed_values: [CFN_SIGNAL, TEMP_URL_SIGNAL, HEAT_SIGNAL, NO_SIGNAL, ZAQAR_SIGNAL, TOKEN_SIGNAL]
attributes:
  token: {type: string}
  endpoint: {type: string}
  curl_cli: {type: string}
  signal: {type: string}
