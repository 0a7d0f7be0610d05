description: Retired. It creates nothing.
status: hidden
unknown_properties: allowed
any_attribute: true
