# For a plugin that is added from Git. `companion dsh install` writes its own, with the sidecar's address.
- insert:
    - id: companion
      name: dsh-companion
