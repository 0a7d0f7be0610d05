description: An owner of access keys. It exists only in Stoker, and has no rights in the cloud.
properties:
  Path: {description: Has no effect., type: string}
  Groups: {description: Has no effect., type: list}
  LoginProfile:
    description: 'Has no effect: the user cannot log in.'
    type: map
    keys:
      Password:
        description: 'Has no effect: the user cannot log in.'
        type: string
        secret: true
  Policies:
    description: "Names of OS::Heat::AccessPolicy resources that limit what the user's keys may read."
    type: list
