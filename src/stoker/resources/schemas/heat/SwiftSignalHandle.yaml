attributes:
  token: {type: string}
  endpoint: {type: string}
  curl_cli: {type: string}
