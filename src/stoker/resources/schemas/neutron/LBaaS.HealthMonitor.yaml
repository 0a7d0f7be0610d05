description: An LBaaS v2 health monitor, created on Octavia.
status: deprecated
successor: OS::Octavia::HealthMonitor
unknown_properties: warning
