"""Carrying out a step on the workers. To follow one, read these in order.

1. `run`: a step's record, with its states and transitions. `rounds` has the kinds of round.
2. `manager`: in the command worker, starts the run, repairs it and completes the step.
3. `job`: in the step workers, claims a task, does it, and opens the next round.
4. `planning`: chooses that round, from what `throughput` has measured; `block_planning` too.
5. `decompositions`: for each kind of round, how a task is done and how the results combine.

`run_store` keeps the run on a task board.
"""
