"""The pet."""

ACTIONS = {
    "feed": "Give the pet a meal, to lower its hunger.",
    "clean": "Give the pet a bath, to lower its waste.",
    "play": "Play with the pet, to lower its boredom. It costs energy.",
    "sleep": "Put the pet to bed, until its energy is full.",
    "wait": "Let a turn pass.",
    "pause": "Stop a real-time pet's clock.",
    "resume": "Start a paused pet's clock again.",
}
"""What a keeper can do. It stands here so that sending one loads none of the rules."""
