parameters:
  size: 2
  gigabytes: 2
