"""The command line: turns arguments into requests and presents the results."""
