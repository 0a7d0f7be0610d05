description: Takes any properties, creates nothing, and gives null for every attribute.
unknown_properties: allowed
any_attribute: true
