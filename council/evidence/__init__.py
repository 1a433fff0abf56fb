"""What the panel is told: collected from git, redacted, ranked and fitted to a budget."""
