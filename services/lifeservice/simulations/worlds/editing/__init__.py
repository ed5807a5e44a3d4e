"""Carrying out an edit. To follow one, read these in order.

1. `commands`: in the client, from the user's fields to the stored command.
2. `manager`: in the command worker, puts the edit on its `board`, and completes it.
3. `job`: in a step worker, changes the cells, and leaves them where the next step looks.

`bands` edits a large grid without loading it, and `rehearsal` lets a client refuse an edit early.
"""
