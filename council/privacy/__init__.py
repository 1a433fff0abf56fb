"""What no seat may see: secrets and ignored paths."""
