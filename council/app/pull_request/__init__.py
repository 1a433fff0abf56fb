"""Reviews pull requests in a CI job, on any code host that implements `forge.Forge`."""
