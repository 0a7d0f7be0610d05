description: Switch ports that bridge virtual networks to physical networks.
properties:
  name: {description: "The L2 gateway's name, which no other gateway of the project may have.", type: string, required: true,
    update: true}
  devices:
    description: The switches.
    type: list
    required: true
    update: true
    items:
      type: map
      keys:
        device_name: {description: The switch's name., type: string, required: true}
        interfaces:
          description: The device's ports.
          type: list
          required: true
          items:
            type: map
            keys:
              name: {description: The port's name., type: string, required: true}
              segmentation_id: {description: The VLANs on the port., type: list}
