"""Files and environment variables, read into one frozen object."""
