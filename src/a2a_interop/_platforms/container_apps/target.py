"""What `check --platform container-apps` takes for granted."""

from a2a_interop._peers.platform import Platform

PLATFORM = Platform("container-apps", ends_tls=True, verifies_tokens=True)
