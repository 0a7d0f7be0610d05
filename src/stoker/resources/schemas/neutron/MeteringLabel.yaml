description: A counter of traffic through routers.
properties:
  name: {description: "The metering label's name. By default, a name is generated.", type: string}
  description: {description: A description of the metering label., type: string}
  shared: {description: Whether the metering label counts on the routers of every project., type: boolean, default: false}
attributes:
  name: {description: The metering label's name., type: string}
  description: {description: The metering label's description., type: string}
  shared: {description: Whether the metering label counts on the routers of every project., type: string}
