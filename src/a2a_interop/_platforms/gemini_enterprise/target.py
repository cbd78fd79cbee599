"""It only calls an agent, so the agent is checked as on any host."""

from a2a_interop._peers.platform import Platform

PLATFORM = Platform("gemini-enterprise")
