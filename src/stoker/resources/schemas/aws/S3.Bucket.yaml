description: A Swift container with a generated name. It has to be empty to be deleted.
properties:
  AccessControl:
    type: string
    description: Who besides the project may read and write.
    update: true
    constraints:
    - {allowed_values: [Private, PublicRead, PublicReadWrite, AuthenticatedRead, BucketOwnerRead, BucketOwnerFullControl]}
  WebsiteConfiguration:
    type: map
    description: Serves the bucket as a static web site.
    keys:
      IndexDocument:
        type: string
        description: The object to serve for a folder.
      ErrorDocument:
        type: string
        description: The suffix of error pages' names, such as error.html for 404error.html.
    update: true
  Tags:
    type: list
    description: Stored as the container's metadata.
    items:
      type: map
      keys:
        Key:
          type: string
          description: The tag's name.
          required: true
        Value:
          type: string
          description: The tag's value.
          required: true
    update: true
attributes:
  DomainName:
    type: string
    description: The host name of the object store.
  WebsiteURL:
    type: string
    description: The bucket's public URL.
