"""Whether a change's definitions and callers reach the prompt, judged by other tools."""
