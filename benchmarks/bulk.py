"""Reading from a large database. One user owns all of it, which is the worst case for every query."""

from datetime import timedelta

import sqlalchemy as sa

from benchmarks.measuring import command, figure, on_database, timings
from tarry.config import Settings
from tarry.domain.base import now
from tarry.store.accounts import people
from tarry.store.chat import search, tables
from tarry.store.db.opening import open_database
from tarry.store.ledgers import usage
from tests.support.api import call
from tests.support.cards import OPS

TURNS_PER_CHAT = 5  # a turn is two messages
DAILY_USERS = 1000


def multiply(tx, table, where, count, **changes):
    """Copy the matching rows `count` times. `changes` are SQL, in which `n` numbers the copy."""
    names = [column.name for column in table.columns if changes.get(column.name) != ""]
    values = [changes.get(name, f'"{name}"') for name in names]
    numbers = f"WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {count})"
    columns = ", ".join(f'"{name}"' for name in names)
    tx.connection.exec_driver_sql(
        f"{numbers} INSERT INTO {table.name} ({columns}) "
        f"SELECT {', '.join(values)} FROM numbers CROSS JOIN {table.name} WHERE {where} ORDER BY n"
    )


def fill(tx, chat, count):
    def own(column):
        return f"'c' || (1000000 + n) || {column}"

    earlier = (
        "updated_at - n * interval '1 second'" if tx.postgres else "datetime(updated_at, -n || ' seconds')"
    )
    here, chat_id = f"conversation_id = '{chat}'", own("conversation_id")
    ids = {"id": own("id"), "conversation_id": chat_id}
    multiply(
        tx,
        tables.conversations.table,
        f"id = '{chat}'",
        count,
        id=own("id"),
        root_id=own("id"),
        head_turn_id=own("head_turn_id"),
        updated_at=earlier,
    )
    multiply(tx, tables.turns.table, here, count, **ids, parent_id=own("parent_id"))
    multiply(tx, tables.steps.table, here, count, **ids, turn_id=own("turn_id"))
    multiply(tx, tables.calls.table, here, count, **ids, turn_id=own("turn_id"))
    multiply(
        tx,
        tables.interrupts.table,
        here,
        count,
        **ids,
        turn_id=own("turn_id"),
        status="CASE WHEN n % 100 = 0 THEN 'pending' ELSE status END",
    )
    words = "words || ' host' || (n % 500) || 'x ticket' || n || 'x'"
    multiply(tx, search.passages, here, count, id="", conversation_id=chat_id, words=words)


def fill_usage(tx):
    """Colleagues who each use a model every day, for three months."""
    user, today = "'u' || (1000000 + n) || {}", now().date()
    multiply(tx, people.users.table, "1 = 1", DAILY_USERS, id=user.format("id"), email="n || email")
    own = {"user_id": user.format("user_id"), "model": "'model ' || (n % 5)"}
    everyone = f"span = '{usage.EVERYONE}'"
    multiply(tx, usage.days, f"NOT {everyone}", DAILY_USERS, **own)
    multiply(tx, usage.days, everyone, 15, user_id="n || user_id")
    for day in (today - timedelta(ago) for ago in range(1, 92)):
        multiply(tx, usage.days, f"{everyone} AND day = '{today}'", 1, day=f"'{day}'")
        for span in usage.SPANS:
            if day == usage.first_day(span, day) != usage.first_day(span, today):
                multiply(
                    tx, usage.days, f"span = 'day' AND day = '{today}'", 1, day=f"'{day}'", span=f"'{span}'"
                )


def analyze(tx):
    """PostgreSQL does this by itself, within a minute."""
    tx.execute(sa.text("ANALYZE" if tx.postgres else "SELECT 1"))


async def grow(api, conversations):
    agent = await api.agent(connector_ids=[(await api.post("/connectors", name="ops", python=OPS))["id"]])
    chat = await api.chat(agent)
    turn = await api.send(chat, call("restart", service="web"), {"chunks": 40})
    await api.answer(await api.card(chat))
    await api.ended(turn)
    for number in range(1, TURNS_PER_CHAT):
        await api.run(chat, text=f"Why is checkout slow today? Attempt {number}")
    env = api.server.env
    settings = Settings(
        data_dir=api.server.data_dir,
        database_url=env.get("TARRY_DATABASE_URL"),
        secret_key=env.get("TARRY_SECRET_KEY"),
    )
    api.server.kill()
    db = await open_database(settings)
    await db.write(fill, chat, conversations)
    await db.write(fill_usage)
    await db.write(analyze)
    await db.close()
    api.server.start()
    await api.run(await api.chat(agent), call("lookup", key="a"))  # waits for the imports that follow a start
    return agent, chat


async def read(api, conversations, agent, chat):
    def some(number):
        return number * 7919 % conversations + 1

    # The worst of such periods: it holds no month, and few whole weeks.
    until = (now().date().replace(day=1) - timedelta(1)).replace(day=13)

    async def found(path, **params):
        assert await api.items(path, **params)

    async def spent(**period):
        assert (await api.get("/usage", **period))["total"]["steps"]

    requests = {
        "list": lambda n: found("/conversations"),
        "list by agent": lambda n: found("/conversations", agent_id=agent, has_messages=True),
        "open": lambda n: api.get(f"/conversations/c{1000000 + some(n)}{chat}"),
        "search, one chat": lambda n: found("/conversations", q=f"ticket{some(n)}x"),
        "search, 1 in 500": lambda n: found("/conversations", q=f"host{n}x"),
        "search, 1 in 45": lambda n: found("/conversations", q=f"host{10 + n}"),
        "search, every chat": lambda n: found("/conversations", q="checkout"),
        "search, rare and common": lambda n: found("/conversations", q=f"ticket{some(n)}x checkout"),
        "inbox": lambda n: found("/me/interrupts"),
        "usage": lambda n: spent(),
        "usage, parts of two months": lambda n: spent(since=until - timedelta(29), until=until),
    }
    return {name: await figure(timings(request)) for name, request in requests.items()}


async def measure(database, conversations):
    async with on_database(database) as api:
        return await read(api, conversations, *await grow(api, conversations))


if __name__ == "__main__":
    command("bulk", measure, conversations=100_000)
