description: An LBaaS v2 load balancer, created on Octavia.
status: deprecated
successor: OS::Octavia::LoadBalancer
unknown_properties: warning
