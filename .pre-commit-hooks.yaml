- id: stoker-check
  name: stoker check
  description: Find mistakes in Heat templates, offline.
  entry: stoker check --each
  language: python
  files: \.(ya?ml|json|template|hot)$
  require_serial: true
