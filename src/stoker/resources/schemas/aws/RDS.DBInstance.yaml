description: A MySQL server, created in Trove.
properties:
  AllocatedStorage: {type: string, description: "The size of the database server's volume, in GB.", required: true, update: true}
  DBInstanceClass: {type: string, description: "The database server's flavor, after \"db\".", required: true, update: true}
  DBName: {type: string, description: The name of the database., required: true, update: true}
  DBSecurityGroups: {type: list, description: Has no effect., update: true}
  Engine:
    type: string
    description: The kind of database.
    required: true
    update: true
    constraints:
    - {allowed_values: [MySQL]}
  MasterUsername: {type: string, description: The name of the master user., required: true, update: true}
  MasterUserPassword:
    type: string
    description: That user's password.
    required: true
    update: true
    secret: true
  Port: {type: string, description: "The database server's port, which can only be 3306.", update: true}
  KeyName: {type: string, description: Has no effect., update: true}
attributes:
  Endpoint.Address: {type: any, description: The database server's host name or address.}
  Endpoint.Port: {type: any, description: The database server's port.}
