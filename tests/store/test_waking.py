"""A reader is handed what its own process committed, and is sent to the store when that may not be all."""

import pytest

from tarry.domain.turns import NewMessage
from tarry.store.chat import deleting, events, messages
from tarry.store.chat.events import Logged
from tarry.store.db.bus import Bus, conversation_topic
from tests.store.conftest import start_turn


def logged(*cursors):
    return [Logged(cursor, "text.delta", None, "{}") for cursor in cursors]


async def test_what_a_reader_is_handed_is_what_the_store_holds(db, caller):
    chat, _ = await start_turn(db, caller)
    cursor = (await db.read(events.in_conversation, chat.id, 0))[-1].cursor
    with db.bus.subscribe(conversation_topic(chat.id)) as reader:
        for text in ("one", "two"):
            await db.write(messages.send, caller, chat.id, NewMessage(text=text))
        stored = await db.read(events.in_conversation, chat.id, cursor)
        assert stored and reader.take() == stored


async def test_a_reader_is_handed_nothing_of_a_write_that_failed(db, caller):
    def send_and_fail(tx):
        messages.send(tx, caller, chat.id, NewMessage(text="lost"))
        events.flush(tx)
        raise ValueError

    chat, _ = await start_turn(db, caller)
    with db.bus.subscribe(conversation_topic(chat.id)) as reader:
        with pytest.raises(ValueError):
            await db.write(send_and_fail)
        assert reader.take() == []


async def test_a_slow_reader_keeps_nothing_of_a_deleted_chat(db, caller):
    chat, _ = await start_turn(db, caller)
    with db.bus.subscribe(conversation_topic(chat.id)) as reader:
        await db.write(messages.send, caller, chat.id, NewMessage(text="secret"))
        await db.write(deleting.delete, caller, chat.id)
        assert reader.take() is None


@pytest.mark.parametrize(
    ("handed", "following"),
    [((4, 5), logged(4, 5)), ((2, 3, 4), logged(4)), ((3,), []), ((5,), None), ((5, 4), None)],
)
def test_only_an_unbroken_run_of_events_is_passed_on(handed, following):
    assert events.after_cursor(logged(*handed), 3) == following


def test_a_reader_that_falls_behind_is_sent_to_the_store_once():
    bus = Bus()
    with bus.subscribe("chat") as reader:
        for cursor in range(1000):
            bus.publish(["chat"], {"chat": logged(cursor)})
        assert reader.take() is None
        bus.publish(["chat"], {"chat": logged(1000)})
        assert reader.take() == logged(1000)


def test_news_from_another_process_sends_the_reader_to_the_store():
    bus = Bus()
    with bus.subscribe("chat") as reader:
        bus.publish(["chat"])
        bus.publish(["chat"], {"chat": logged(2)})
        assert reader.take() is None
