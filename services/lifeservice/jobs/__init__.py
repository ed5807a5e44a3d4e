"""Background work on RQ: queues, the worker loop, heartbeats and the task board."""
