# /// script
# requires-python = ">=3.11"
# dependencies = ["ag2[a2a]==1.2.1", "a2a-sdk[http-server]==1.4.1"]
# ///
"""The skill that build_card writes has no tags, which the specification requires."""

from ag2 import Agent
from ag2.a2a import build_card

card = build_card(Agent("weather", "Give the forecast."), url="http://127.0.0.1/")
print("expected: at least one tag")
print(f"got: {list(card.skills[0].tags)}")

# Output:
# expected: at least one tag
# got: []
