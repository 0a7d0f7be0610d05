description: An LBaaS v2 load balancer, made on Octavia.
status: deprecated
successor: OS::Octavia::LoadBalancer
unknown_properties: warning
