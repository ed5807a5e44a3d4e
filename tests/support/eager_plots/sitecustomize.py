"""With this folder on PYTHONPATH, step workers use plots wherever they can, gain or no gain."""

import sys

if "lifeservice.workers" in sys.orig_argv and "slices" in sys.orig_argv:
    from lifeservice.simulations.worlds.stepping import division, planning, trading
    from lifeservice.simulations.worlds.storage import run

    division._FEWEST_PLOTS, division._NARROWEST, division.LEG = 2, 512, 64
    planning._PLOTS_GAIN, planning.ROUND_SECONDS, run._WARY_SECONDS = 0, 0.3, 0.01
    trading.PATIENCE_SECONDS = 3  # Step workers are nice, and get little of a busy machine.
