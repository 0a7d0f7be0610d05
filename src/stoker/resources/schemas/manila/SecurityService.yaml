properties:
  name: {type: string, update: true}
  type:
    type: string
    required: true
    constraints:
    - allowed_values: [ldap, kerberos, active_directory]
  dns_ip: {type: string, update: true}
  server: {type: string, update: true}
  domain: {type: string, update: true}
  user: {type: string, update: true}
  password: {type: string, update: true}
  description: {type: string, update: true}
