description: Limits on the speed of volumes. This takes an admin.
properties:
  name: {description: Its name. By default one is generated., type: string}
  specs: {description: 'The limits, and the `consumer` that enforces them.', type: map, required: true,
    update: true}
