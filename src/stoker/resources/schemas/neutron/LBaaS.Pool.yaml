description: An LBaaS v2 pool, made on Octavia.
status: deprecated
successor: OS::Octavia::Pool
unknown_properties: warning
