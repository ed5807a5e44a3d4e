"""Life worlds in the service.

For clients: `requests` and `creation` write, `history` and `watching` read.
For a step: `process` watches over it, `run` is its record, `planning` cuts it into rounds, and
`job` does them, as `parts` or by `trading`. `fields`, `reader` and `checkpoints` move the cells.
"""
