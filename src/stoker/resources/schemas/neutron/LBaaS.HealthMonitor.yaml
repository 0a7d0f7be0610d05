description: An LBaaS v2 health monitor, made on Octavia.
status: deprecated
successor: OS::Octavia::HealthMonitor
unknown_properties: warning
