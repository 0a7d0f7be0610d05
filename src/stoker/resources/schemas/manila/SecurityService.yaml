description: A directory that shares authenticate their clients with.
properties:
  name: {type: string, description: The security service's name., update: true}
  type:
    type: string
    description: The kind of service.
    required: true
    constraints:
    - {allowed_values: [ldap, kerberos, active_directory]}
  dns_ip: {type: string, description: The address of the security service's DNS server., update: true}
  server: {type: string, description: The security service's host name or address., update: true}
  domain: {type: string, description: The security service's domain., update: true}
  user: {type: string, description: The user to sign in as., update: true}
  password: {type: string, description: That user's password., update: true, secret: true}
  description: {type: string, description: A description of the security service., update: true}
