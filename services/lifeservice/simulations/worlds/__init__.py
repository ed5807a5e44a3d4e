"""Life worlds in the service, in layers from the top down.

- `simulation`, `forking`, `commands`, `creation`: what the runtime and the client call.
- `editing`: carrying out an edit, from the client to the workers.
- `queries`: a world's cells at any generation, for viewers, export and verification.
- `stepping`: carrying out a step on the workers.
- `storage`: where cells are kept, and how they are replayed.
"""
