description: A signed URL to which cfn-signal sends signals. A reference gives the URL.
