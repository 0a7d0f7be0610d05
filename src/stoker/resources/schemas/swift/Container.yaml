description: A container for objects.
properties:
  name:
    type: string
    description: Its name. By default, a generated one.
  X-Container-Read:
    type: string
    description: The ACL for reading, such as .r:* for everyone.
    update: true
  X-Container-Write:
    type: string
    description: The ACL for writing.
    update: true
  X-Container-Meta:
    type: map
    description: The container's metadata.
    default: {}
    update: true
  X-Account-Meta:
    type: map
    description: Metadata for the whole account, which stays when the container is deleted.
    default: {}
    update: true
  PurgeOnDelete:
    type: boolean
    description: Deletes its objects with it. Otherwise they block its deletion.
    default: false
    update: true
attributes:
  DomainName:
    type: string
    description: The host name of the object store.
  WebsiteURL:
    type: string
    description: Its public URL.
  RootURL:
    type: string
    description: The account's public URL.
  ObjectCount:
    type: integer
    description: How many objects it holds.
    volatile: true
  BytesUsed:
    type: integer
    description: The size of its objects.
    volatile: true
  HeadContainer:
    type: map
    description: Its headers, without the keys for temporary URLs.
    volatile: true
