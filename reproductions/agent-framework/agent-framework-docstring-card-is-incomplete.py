# /// script
# requires-python = ">=3.11"
# dependencies = [
#     "agent-framework-a2a==1.0.0b261112",
#     "agent-framework-core==1.26.0",
#     "a2a-sdk==1.4.1",
# ]
# ///
"""The card in A2AExecutor's docstring lacks fields that A2A 1.0 requires."""

import re

import a2a.types
from agent_framework_a2a import A2AExecutor

example = re.search(r"(?ms)^( +)\w+ = (AgentCard\(.*?^\1\))", A2AExecutor.__doc__ or "")
assert example, "the docstring no longer builds a card"
card = eval(example[2], dict(vars(a2a.types)))

versions = [interface.protocol_version for interface in card.supported_interfaces]
print("expected: protocol versions ['1.0'], and at least 1 skill")
print(f"got: protocol versions {versions}, and {len(card.skills)} skills")

# Output:
# expected: protocol versions ['1.0'], and at least 1 skill
# got: protocol versions [''], and 0 skills
