"""Setting council up: init, doctor, seats and config."""
