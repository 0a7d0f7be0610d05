description: A container for objects.
properties:
  name:
    type: string
    description: The container's name. By default, a name is generated.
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
    description: Deletes the container's objects with it. Otherwise they block its deletion.
    default: false
    update: true
attributes:
  DomainName:
    type: string
    description: The host name of the object store.
  WebsiteURL:
    type: string
    description: The container's public URL.
  RootURL:
    type: string
    description: The account's public URL.
  ObjectCount:
    type: integer
    description: How many objects the container holds.
    volatile: true
  BytesUsed:
    type: integer
    description: The size of the container's objects.
    volatile: true
  HeadContainer:
    type: map
    description: The container's headers, without the keys for temporary URLs.
    volatile: true
