"""Real gateways, each started from a folder of gateways/."""
