"""In a burst on PostgreSQL, the steps that are under way go before the start of their workflows."""

import asyncio
from contextlib import AsyncExitStack, suppress
from types import SimpleNamespace

import asyncpg
import sqlalchemy as sa
from temporalio.client import Client
from temporalio.service import RPCError

from tarry.config import Settings
from tarry.dispatch import Dispatcher
from tarry.domain.conversations import NewConversation
from tarry.domain.turns import NewMessage
from tarry.store.accounts import founding, people
from tarry.store.chat import conversations, messages
from tarry.store.db.opening import open_database
from tests.support.api import eventually, unique
from tests.support.server import SECRET_KEY


async def test_a_workflow_starts_once_the_line_at_the_database_is_gone(
    api, postgres_url, tmp_path, monkeypatch
):
    monkeypatch.setattr("tarry.dispatch._BURST_SECONDS", 600)
    settings = Settings(
        data_dir=tmp_path, database_url=postgres_url, secret_key=SECRET_KEY, task_queue=unique()
    )
    client = await Client.connect(api.server.temporal_address)

    def stuck_on(lock):
        return db.glance(lambda tx: tx.execute(sa.text(f"SELECT pg_advisory_xact_lock({lock})")))

    async def has_started():
        with suppress(RPCError):
            return await workflow.describe()

    async with AsyncExitStack() as stack:
        stack.push_async_callback((db := await open_database(settings)).close)
        stack.push_async_callback((locks := await asyncpg.connect(postgres_url)).close)
        caller = await db.read(people.acting, (await db.write(founding.prepare))[0].id, None)
        chat = await db.write(conversations.create, caller, NewConversation(title="t"))
        dispatcher = Dispatcher(client, SimpleNamespace(db=db, blobs=None, settings=settings), tagged=False)
        stack.callback(asyncio.create_task(dispatcher.run()).cancel)

        # The message goes through at the head of a line that then stands still.
        await locks.execute("SELECT pg_advisory_lock(1), pg_advisory_lock(2)")
        ahead = [asyncio.create_task(stuck_on(1)) for _ in range(12)]
        sent = asyncio.create_task(db.write(messages.send, caller, chat.id, NewMessage(text="hi")))
        behind = [asyncio.create_task(stuck_on(2)) for _ in range(20)]
        await locks.execute("SELECT pg_advisory_unlock(1)")
        workflow = client.get_workflow_handle(f"turn/{(await sent).turn_id}")
        await asyncio.sleep(0.5)
        assert not await has_started()

        await locks.execute("SELECT pg_advisory_unlock(2)")
        await asyncio.gather(*ahead, *behind)
        await eventually(has_started)
        await workflow.terminate()
