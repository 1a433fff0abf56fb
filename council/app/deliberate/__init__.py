"""The use cases that end in a verdict: decide, revisit and nudge, and their preview."""
