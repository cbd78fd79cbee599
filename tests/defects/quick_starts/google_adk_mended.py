# /// script
# requires-python = ">=3.11"
# dependencies = ["google-adk[a2a]==2.17.1", "a2a-sdk[http-server]==1.4.1", "uvicorn"]
# ///
"""The agent of google_adk.py, after the advice that `check` and `run --target` give."""

import uvicorn
from google.adk.a2a.utils.agent_to_a2a import to_a2a
from google_adk import PORT, root_agent

# google-adk-card-names-localhost
a2a_app = to_a2a(root_agent, host="127.0.0.1", port=PORT, protocol="http")

if __name__ == "__main__":
    uvicorn.run(a2a_app, host="127.0.0.1", port=PORT)
