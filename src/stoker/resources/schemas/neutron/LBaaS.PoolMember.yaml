description: An LBaaS v2 pool member, made on Octavia.
status: deprecated
successor: OS::Octavia::PoolMember
unknown_properties: warning
