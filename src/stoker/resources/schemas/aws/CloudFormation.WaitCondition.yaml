description: Waits for signals to reach a handle.
properties:
  Handle: {description: A reference to the handle., type: string, required: true}
  Timeout:
    description: Seconds to wait.
    type: integer
    required: true
    constraints:
    - range: {min: 1, max: 43200}
  Count:
    description: How many successful signals are needed.
    type: integer
    default: 1
    update: true
    constraints:
    - range: {min: 1}
attributes:
  Data: {type: string, description: 'JSON text: each signal''s data, by the signal''s ID.'}
