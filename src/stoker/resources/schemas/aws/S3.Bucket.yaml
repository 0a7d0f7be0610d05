properties:
  AccessControl:
    type: string
    constraints:
    - allowed_values: [Private, PublicRead, PublicReadWrite, AuthenticatedRead, BucketOwnerRead, BucketOwnerFullControl]
  WebsiteConfiguration:
    type: map
    keys:
      IndexDocument: {type: string}
      ErrorDocument: {type: string}
  Tags:
    type: list
    items:
      type: map
      keys:
        Key: {type: string, required: true}
        Value: {type: string, required: true}
attributes:
  DomainName: {type: string}
  WebsiteURL: {type: string}
