import asyncio
import os

import pytest

from tests.support.npm import installed


@pytest.fixture
async def user(api):
    """Someone whose first tenant is the test's, as most protocol clients send no tenant."""
    return await api.new_user("admin")


@pytest.fixture
async def agent(user, ops):
    return await user.agent("Ops bot", connector_ids=[ops], permissions={"ops.set_flag": "allow"})


@pytest.fixture(scope="session")
def node_folder():
    return installed("@ag-ui/client@1.0.7")


@pytest.fixture
def execute(node_folder):
    """Runs a program as that user, and returns what it printed."""

    async def run(user, *command):
        env = os.environ | {"TARRY_URL": user.server.url, "TARRY_TOKEN": user.token}
        process = await asyncio.create_subprocess_exec(
            *command, cwd=node_folder, env=env, stdout=-1, stderr=-1
        )
        printed, errors = await process.communicate()
        assert process.returncode == 0, errors.decode()[-3000:]
        return printed.decode()

    return run
