"""The MCP server. Within this package, a plain `mcp` is the official SDK."""
