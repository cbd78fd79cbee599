import docker
import pytest


@pytest.fixture(scope="session")
def engine():
    try:
        client = docker.from_env()
    except docker.errors.DockerException:
        pytest.skip("no Docker engine answers")
    yield client
    client.close()


@pytest.fixture(params=["process", "docker"])
def runtime(request):
    if request.param == "docker":
        request.getfixturevalue("engine")
    return request.param
