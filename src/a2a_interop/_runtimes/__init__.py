"""Where stacks run: in containers, or as child processes."""

from a2a_interop._errors import UsageError
from a2a_interop._runtimes.base import Progress, Runtime
from a2a_interop._runtimes.process import ProcessRuntime
from a2a_interop._runtimes.process_build import NOT_ON_WINDOWS, can_be_processes


def choose_runtime(choice: str, run_id: str, progress: Progress) -> tuple[Runtime, str]:
    """The runtime for `auto`, `docker` or `process`, and why it was chosen."""
    if choice == "process":
        if not can_be_processes():
            raise UsageError(f"{NOT_ON_WINDOWS}; use --runtime docker, or run this in WSL")
        return ProcessRuntime(progress), "as asked"
    from a2a_interop._runtimes.docker import DockerRuntime
    from a2a_interop._runtimes.engine import NoEngine, connect

    try:
        engine = connect(only_local=choice == "auto")
    except NoEngine as lack:
        if choice == "auto" and can_be_processes():
            return ProcessRuntime(progress), str(lack)
        other = (
            "use --runtime process"
            if can_be_processes()
            else f"run this in WSL, as {NOT_ON_WINDOWS}"
        )
        raise UsageError(f"{lack}: {lack.remedy}; or {other}{lack.detail}") from None
    reason = "as asked" if choice == "docker" else "a Docker engine answered"
    return DockerRuntime(engine, run_id, progress), reason
