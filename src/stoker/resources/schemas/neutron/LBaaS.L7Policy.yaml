description: An LBaaS v2 L7 policy, created on Octavia.
status: deprecated
successor: OS::Octavia::L7Policy
unknown_properties: warning
