"""The store alone, on both databases."""

import asyncio
import random

import asyncpg
import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from tarry.activities.steps.streaming import Scribe
from tarry.config import Settings
from tarry.domain.base import new_id
from tarry.domain.conversations import NewConversation
from tarry.domain.errors import Conflict
from tarry.domain.turns import NewMessage
from tarry.store.accounts import founding, people
from tarry.store.chat import conversations, events, messages, search, snapshots, steps, tables, turns
from tarry.store.db.opening import open_database
from tarry.store.db.rows import Paging, metadata
from tarry.store.migrations.draft import COMPARISON
from tests.store.conftest import start_turn
from tests.support.server import SECRET_KEY


async def test_the_migrations_build_the_declared_tables(db):
    def differences(tx):
        return compare_metadata(MigrationContext.configure(tx.connection, opts=COMPARISON), metadata)

    assert await db.read(differences) == []


async def test_a_commit_is_on_disk_before_it_is_acknowledged(db):
    query = "SHOW synchronous_commit" if db.settings.database_url else "PRAGMA synchronous"
    assert await db.write(lambda tx: tx.scalar(sa.text(query))) in ("on", 2)


async def test_a_failed_write_undoes_itself_and_nothing_beside_it(db, caller):
    def create(tx, number):
        conversations.create(tx, caller, NewConversation(title=str(number)))
        if number % 2:
            raise Conflict("no")

    await asyncio.gather(*(db.write(create, number) for number in range(10)), return_exceptions=True)
    kept = await db.read(tables.conversations.by, owner_id=caller.user_id)
    assert sorted(chat.title for chat in kept) == list("02468")
    assert [event.cursor for event in await db.read(events.in_feed, caller.user_id, 0)] == [1, 2, 3, 4, 5]


async def test_the_database_itself_refuses_a_second_active_turn(db, caller):
    chat, _ = await start_turn(db, caller)
    second = turns.draft(chat, caller.person, "again").model_copy(update={"status": "running"})
    with pytest.raises(sa.exc.IntegrityError):
        await db.write(tables.turns.insert, second)


async def test_a_superseded_attempt_can_write_nothing(db, caller):
    chat, turn_id = await start_turn(db, caller)
    old, new = (steps.Claim(chat, turn_id, 0, new_id()) for _ in range(2))
    scribe = Scribe(db)
    for claim, text in ((old, "stale"), (new, "fresh")):
        await db.write(steps.begin, claim, "reply", None)
        await scribe.write(steps.Piece(claim, text))
    together = (scribe.write(steps.Piece(claim, text)) for claim, text in ((old, " late"), (new, " text")))
    refused, written = await asyncio.gather(*together, return_exceptions=True)
    assert isinstance(refused, steps.Superseded) and written is None
    await db.write(messages.stop, caller, turn_id)
    with pytest.raises(steps.Superseded):
        await scribe.write(steps.Piece(new, " late"))
    assert (await db.read(snapshots.turn, caller, turn_id)).text == "fresh text"


async def test_a_piece_that_cannot_be_saved_fails_no_other_stream(db, caller):
    bad, good = [steps.Claim(*await start_turn(db, caller), 0, new_id()) for _ in range(2)]
    for claim in (bad, good):
        await db.write(steps.begin, claim, "reply", None)
    pieces = steps.Piece(good, "kept"), steps.Piece(bad, "\ud800")
    written, failed = await asyncio.gather(*map(Scribe(db).write, pieces), return_exceptions=True)
    assert written is None and isinstance(failed, ValueError)
    assert (await db.read(snapshots.turn, caller, good.turn_id)).text == "kept"


async def test_a_chat_that_stays_locked_holds_up_no_other_stream(postgres_url, tmp_path):
    db = await open_database(Settings(data_dir=tmp_path, database_url=postgres_url, secret_key=SECRET_KEY))
    operator, _ = await db.write(founding.prepare)
    caller = await db.read(people.acting, operator.id, None)
    held, free = [steps.Claim(*await start_turn(db, caller), 0, new_id()) for _ in range(2)]
    for claim in (held, free):
        await db.write(steps.begin, claim, "reply", None)
    holder, scribe = await asyncpg.connect(postgres_url), Scribe(db)
    await holder.execute("SELECT pg_advisory_lock(hashtextextended($1, 0))", held.conversation.id)
    waiting = asyncio.create_task(scribe.write(steps.Piece(held, "late")))
    await asyncio.wait_for(scribe.write(steps.Piece(free, "prompt")), 20)
    assert not waiting.done()
    await holder.close()
    await waiting
    assert (await db.read(snapshots.turn, caller, held.turn_id)).text == "late"
    await db.close()


async def test_events_become_visible_in_order_under_concurrent_writers(db, caller):
    chats = [(await start_turn(db, caller))[0].id for _ in range(4)]
    chosen = random.Random(7).choices(chats, k=120)
    writing = asyncio.gather(*(db.write(messages.send, caller, id, NewMessage(text="x")) for id in chosen))
    seen = []
    while not writing.done() or await db.read(events.feed_cursor, caller.user_id) > len(seen):
        seen += [
            event.cursor for event in await db.read(events.in_feed, caller.user_id, seen[-1] if seen else 0)
        ]
        await asyncio.sleep(0)
    await writing
    assert seen == list(range(1, len(seen) + 1)) and len(seen) > 120


async def test_processes_that_start_together_migrate_once_and_wake_each_other(postgres_url, tmp_path):
    settings = Settings(data_dir=tmp_path, database_url=postgres_url, secret_key=SECRET_KEY)
    first, second = await asyncio.gather(open_database(settings), open_database(settings))
    founded = await asyncio.gather(first.write(founding.prepare), second.write(founding.prepare))
    assert founded[0][0].id == founded[1][0].id
    with second.bus.subscribe("topic") as woken:
        await first.write(lambda tx: tx.topics.add("topic"))
        await asyncio.wait_for(woken.wait(), 30)
    await asyncio.gather(first.close(), second.close())


@pytest.mark.parametrize("query", ["disk", "DISK fu", "disk 7", "full is", "dis full", "k", "東京"])
async def test_common_and_rare_words_are_searched_alike(db, caller, monkeypatch, query):
    for title in ("Disk 7 is full", "Disk 77", "Risky k disks", "東京 disk fuller", "Nothing"):
        await db.write(conversations.create, caller, NewConversation(title=title))

    async def found():
        filters = {"agent_id": None, "archived": False, "query": query, "has_messages": False}
        return [chat.title for chat in (await db.scan(conversations.page, caller, Paging(), **filters)).items]

    by_index = await found()
    monkeypatch.setattr(search, "_COMMON", 0)
    assert await found() == by_index and bool(by_index) == (query != "dis full")
