"""What happened to the code after a decision, worked out from git alone."""
