"""One module per group of commands. Each imports its use case only when it runs."""
