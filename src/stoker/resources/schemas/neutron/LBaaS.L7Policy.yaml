description: An LBaaS v2 L7 policy, made on Octavia.
status: deprecated
successor: OS::Octavia::L7Policy
unknown_properties: warning
