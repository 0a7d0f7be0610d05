description: An LBaaS v2 pool, created on Octavia.
status: deprecated
successor: OS::Octavia::Pool
unknown_properties: warning
