"""Jobs that span hosts: the long-running coordinator service, and each node's side of it."""
