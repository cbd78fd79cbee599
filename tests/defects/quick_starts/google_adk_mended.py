# /// script
# requires-python = ">=3.11"
# dependencies = ["google-adk[a2a]==2.17.1", "a2a-sdk[http-server]==1.4.1", "uvicorn"]
# ///
"""The agent of google_adk.py, after the advice that `check` and `run --target` give."""

import uvicorn
from a2a.utils.constants import AGENT_CARD_WELL_KNOWN_PATH
from google.adk.a2a.utils.agent_to_a2a import to_a2a
from google_adk import PORT, root_agent
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# For google-adk-card-names-localhost.
a2a_app = to_a2a(root_agent, host="127.0.0.1", port=PORT, protocol="http")


# For a2a-sdk-card-has-no-max-age.
def card_max_age(app: ASGIApp) -> ASGIApp:
    async def middleware(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_max_age(message: Message) -> None:
            if message.get("status") in (200, 304):
                MutableHeaders(scope=message)["Cache-Control"] = "max-age=300"
            await send(message)

        is_card = scope.get("path", "").endswith(AGENT_CARD_WELL_KNOWN_PATH)
        await app(scope, receive, send_with_max_age if is_card else send)

    return middleware


if __name__ == "__main__":
    uvicorn.run(card_max_age(a2a_app), host="127.0.0.1", port=PORT)
