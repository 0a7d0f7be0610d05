description: An LBaaS v2 pool member, created on Octavia.
status: deprecated
successor: OS::Octavia::PoolMember
unknown_properties: warning
