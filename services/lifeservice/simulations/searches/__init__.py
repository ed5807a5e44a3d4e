"""Soup searches in the service. To follow a run, read these in order.

1. `commands`: in the client. `patterns` reads and stores the patterns of a search that has them.
2. `rounds`: a run's record on the task board, and how its soups are cut into batches.
3. `manager`: in the command worker, starts the run, repairs it, and takes its tallies to the log.
4. `job`: in the step workers, does the batches with `counting`, and opens the next round.

`simulation` gives these to the runtime. `audit` counts everything again.
"""
