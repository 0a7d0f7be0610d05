description: Waits for signals to reach a handle.
properties:
  handle: {description: A reference to the handle., type: string, required: true}
  timeout:
    description: Seconds to wait.
    type: number
    required: true
    constraints:
    - range: {min: 1, max: 43200}
  count:
    description: How many successful signals are needed.
    type: integer
    default: 1
    update: true
    constraints:
    - range: {min: 1}
attributes:
  data: {type: string, description: 'JSON text: each signal''s data, by the signal''s ID.'}
