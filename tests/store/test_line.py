import asyncio

import pytest

from tarry.store.db.database import DatabaseDown
from tarry.store.db.line import Line


@pytest.fixture
async def wait(monkeypatch):
    """`await wait(seconds)` moves the loop's clock on, so that no test depends on the machine's speed."""
    loop = asyncio.get_running_loop()
    clock = [loop.time()]
    monkeypatch.setattr(loop, "time", lambda: clock[0])

    async def move_on(seconds):
        for step in (0, seconds):
            clock[0] += step
            for _ in range(10):
                await asyncio.sleep(0)

    return move_on


def queue_up(line, count, work):
    async def take_place(number):
        async with line.place():
            await work()
        return number

    return asyncio.gather(*map(take_place, range(count)), return_exceptions=True)


async def test_a_line_that_moves_serves_everyone_however_long_it_is(wait):
    line = Line(1, patience_seconds=30)
    served = queue_up(line, 10, lambda: asyncio.sleep(20))
    await wait(0)
    assert not line.is_empty.is_set()
    for _ in range(10):
        await wait(21)
    assert await served == list(range(10))
    assert line.is_empty.is_set()


async def test_a_line_that_stands_still_is_an_outage_and_serves_again_afterwards(wait):
    line, answered = Line(1, patience_seconds=30), asyncio.Event()
    served = queue_up(line, 3, answered.wait)
    await wait(31)
    answered.set()
    assert [type(each) for each in await served] == [int, DatabaseDown, DatabaseDown]
    assert await queue_up(line, 3, answered.wait) == [0, 1, 2]


async def test_connections_that_only_time_out_do_not_count_as_moving(wait):
    async def time_out():
        await asyncio.sleep(10)
        raise DatabaseDown("No answer.")

    served = queue_up(Line(1, patience_seconds=30), 100, time_out)
    for _ in range(5):
        await wait(11)
    assert served.done() and {type(each) for each in served.result()} == {DatabaseDown}
