description: An LBaaS v2 listener, created on Octavia.
status: deprecated
successor: OS::Octavia::Listener
unknown_properties: warning
