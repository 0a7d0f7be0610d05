steps:
  - name: the site is public, and SSH is not
    expect:
      - $.outputs.url.startsWith('http://')
      - reach('internet', 'server:80')
      - reach('192.0.2.7', 'server:22')
      - not reach('203.0.113.7', 'server:22')

  - name: another admin range changes only the firewall
    parameters: {admin_range: 203.0.113.0/24}
    expect:
      - assert: $.changes.select([$.path, $.action])
        equals: [[firewall, update]]
      - reach('203.0.113.7', 'server:22')

  - name: the admin range must be a CIDR
    parameters: {admin_range: office}
    error: admin_range
