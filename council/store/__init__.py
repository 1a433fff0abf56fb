"""What is kept on disk: entries, their index and spooled replies."""
