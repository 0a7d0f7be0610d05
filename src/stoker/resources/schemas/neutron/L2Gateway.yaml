properties:
  name: {type: string, required: true, update: true}
  devices:
    type: list
    required: true
    update: true
    items:
      type: map
      keys:
        device_name: {type: string, required: true}
        interfaces:
          type: list
          required: true
          items:
            type: map
            keys:
              name: {type: string, required: true}
              segmentation_id: {type: list}
