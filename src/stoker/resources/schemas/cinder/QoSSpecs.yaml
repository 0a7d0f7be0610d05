description: Limits on the speed of volumes. Needs the admin role.
properties:
  name: {description: "The QoS spec's name. By default, a name is generated.", type: string}
  specs: {description: 'The limits, and the `consumer` that enforces them.', type: map, required: true,
    update: true}
