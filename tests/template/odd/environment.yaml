resource_registry:
  misplaced: {hooks: pre-create}
