"""Use cases, one per module: the only place where the parts are wired together."""
