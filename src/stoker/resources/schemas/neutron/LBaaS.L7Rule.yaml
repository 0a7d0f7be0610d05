description: An LBaaS v2 L7 rule, created on Octavia.
status: deprecated
successor: OS::Octavia::L7Rule
unknown_properties: warning
