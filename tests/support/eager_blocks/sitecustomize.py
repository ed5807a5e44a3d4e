"""With this folder on PYTHONPATH, step workers use blocks wherever they can, gain or no gain."""

import sys

if "lifeservice.workers" in sys.orig_argv and "slices" in sys.orig_argv:
    from lifeservice.simulations.worlds.stepping import block_planning, planning, run
    from lifeservice.simulations.worlds.stepping.decompositions import blocks

    block_planning._FEWEST_BLOCKS, block_planning._NARROWEST = 2, 512
    block_planning.EXCHANGE_INTERVAL = 64
    block_planning._BLOCKS_GAIN, planning.ROUND_SECONDS, run._BACKOFF_SECONDS = 0, 0.3, 0.01
    blocks.TIMEOUT_SECONDS = 3  # Step workers are nice, and get little of a busy machine.
