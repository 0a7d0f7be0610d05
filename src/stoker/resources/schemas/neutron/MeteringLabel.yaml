description: A counter of traffic through routers.
properties:
  name: {description: Its name. One is generated if none is given., type: string}
  description: {description: Free text about it., type: string}
  shared: {description: Whether it counts on the routers of every project., type: boolean, default: false}
attributes:
  name: {description: Its name., type: string}
  description: {description: Its description., type: string}
  shared: {description: Whether it counts on the routers of every project., type: string}
