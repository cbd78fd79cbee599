"""A Pydantic AI Agent, served by agent_to_a2a."""

from functools import partial

from agent import create_agent
from components import CancelingBroker, MendedStorage, MendedWorker, OpeningEventBus
from fasta2a import FastA2A, Skill
from fasta2a.pydantic_ai import agent_to_a2a, worker_lifespan
from middleware import (
    card_headers,
    check_task,
    check_version,
    refuse_undeclared,
    validate,
    wait_for_the_task,
)
from pydantic_ai import Agent
from starlette.middleware.base import BaseHTTPMiddleware
from starlette.types import ASGIApp

from kit.hosting import Site, host
from kit.script import Script


async def build(site: Site, script: Script) -> ASGIApp:
    agent, url = create_agent(script), site.public_url
    if site.options.get("mended"):
        app = mended(agent, url)
    elif site.options.get("storage"):
        # remedy: storage
        app = agent_to_a2a(agent, url=url, storage=MendedStorage())
        # end of remedy
    else:
        # remedy: url
        app = agent_to_a2a(agent, url=url)
        # end of remedy
    return app


def mended(agent: Agent, url: str) -> FastA2A:
    storage = MendedStorage()
    # remedy: worker
    # The storage may be any, such as InMemoryStorage().
    broker = CancelingBroker()
    broker.worker = worker = MendedWorker(agent=agent, broker=broker, storage=storage)
    lifespan = partial(worker_lifespan, worker=worker, agent=agent)
    app = agent_to_a2a(agent, url=url, storage=storage, broker=broker, lifespan=lifespan)
    # end of remedy
    # remedy: first-chunk
    app.task_manager.broker.event_bus = OpeningEventBus()
    # end of remedy
    # remedy: skills
    app.skills.append(
        Skill(
            id="lookup_code",
            name="Look up a code",
            description="Gives the reference code for a key.",
            tags=["lookup"],
            input_modes=["text/plain"],
            output_modes=["text/plain"],
        )
    )
    # end of remedy
    # remedy: wait
    app.add_middleware(BaseHTTPMiddleware, dispatch=wait_for_the_task)
    # end of remedy
    # remedy: task-state
    app.add_middleware(BaseHTTPMiddleware, dispatch=check_task)
    # end of remedy
    # remedy: validate
    app.add_middleware(BaseHTTPMiddleware, dispatch=validate)
    # end of remedy
    # remedy: undeclared
    app.add_middleware(BaseHTTPMiddleware, dispatch=refuse_undeclared)
    # end of remedy
    # remedy: version
    app.add_middleware(BaseHTTPMiddleware, dispatch=check_version)
    # end of remedy
    # remedy: card-headers
    app.add_middleware(BaseHTTPMiddleware, dispatch=card_headers)
    # end of remedy
    return app


host("fasta2a", ["fasta2a", "pydantic-ai-slim"], build)
