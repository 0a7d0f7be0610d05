description: A random secret, kept until one of its properties changes.
properties:
  length:
    description: How many characters the string has.
    type: integer
    default: 32
    constraints:
    - range: {min: 1, max: 512}
  sequence:
    description: An old way to give one character class.
    type: string
    deprecated: true
    constraints:
    - allowed_values: [lettersdigits, letters, lowercase, uppercase, digits, hexdigits, octdigits]
  character_classes:
    description: Named sets of characters to draw from.
    type: list
    default:
    - {class: lettersdigits, min: 1}
    items:
      type: map
      keys:
        class:
          description: The set's name.
          type: string
          default: lettersdigits
          constraints:
          - allowed_values: [lettersdigits, letters, lowercase, uppercase, digits, hexdigits, octdigits]
        min:
          description: How many characters must come from this set.
          type: integer
          default: 1
          constraints:
          - range: {min: 1, max: 512}
  character_sequences:
    description: Other sets of characters to draw from.
    type: list
    items:
      type: map
      keys:
        sequence: {description: The characters., type: string, required: true}
        min:
          description: How many characters must come from this set.
          type: integer
          default: 1
          constraints:
          - range: {min: 1, max: 512}
  salt: {description: Any text. A change generates a new string., type: string}
attributes:
  value: {type: string, description: The string., secret: true}
