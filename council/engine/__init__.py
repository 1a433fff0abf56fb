"""The deliberation: opinions, blind reviews and a synthesis, with no I/O of its own."""
