"""What is kept on disk: entries, their index, spooled replies and other tools' ADRs."""
