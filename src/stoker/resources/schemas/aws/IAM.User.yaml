properties:
  Path: {type: string}
  Groups: {type: list}
  LoginProfile:
    type: map
    keys:
      Password: {type: string}
  Policies: {type: list}
