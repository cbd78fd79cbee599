"""What `check --platform cloud-run` takes for granted."""

from a2a_interop._peers.platform import Platform

PLATFORM = Platform("cloud-run", ends_tls=True, verifies_tokens=True)
