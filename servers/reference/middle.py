"""The reference in the middle of a chain."""

from a2a_interop._kit.delegating import delegating
from a2a_interop._kit.hosting import host
from a2a_interop._reference.middle import build

host("via-reference", ["starlette", "uvicorn"], delegating(build))
