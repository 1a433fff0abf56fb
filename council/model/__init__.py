"""The types every layer shares, and the replay of entries into state."""
