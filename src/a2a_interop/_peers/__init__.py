"""What scenarios are played on: an agent and its endpoints, or a client with a server."""
