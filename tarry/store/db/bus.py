"""Wakes the readers of a topic in this process, who reread the store unless they are handed what is new."""

import asyncio
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

_MOST_HELD = 200


def conversation_topic(conversation_id: str) -> str:
    return f"conversation:{conversation_id}"


def feed_topic(user_id: str) -> str:
    return f"feed:{user_id}"


def access_topic(user_id: str) -> str:
    """Published when a user may have lost access to something, so that open streams check again."""
    return f"access:{user_id}"


def ended_topic(turn_id: str) -> str:
    return f"ended:{turn_id}"


class Reader(asyncio.Event):
    """Set when there is news. It holds only so much for a reader that is slow."""

    def __init__(self) -> None:
        super().__init__()
        self._held: list[Any] | None = []

    def tell(self, news: Sequence[Any] | None = None) -> None:
        if news is None or self._held is None or len(self._held) + len(news) > _MOST_HELD:
            self._held = None
        else:
            self._held += news
        self.set()

    def take(self) -> list[Any] | None:
        """All the news since the last call, or None if only the store has it all."""
        held, self._held = self._held, []
        self.clear()
        return held


class Bus:
    def __init__(self) -> None:
        self._readers: dict[str, set[Reader]] = {}

    @contextmanager
    def subscribe(self, *topics: str) -> Iterator[Reader]:
        woken = Reader()
        for topic in topics:
            self._readers.setdefault(topic, set()).add(woken)
        try:
            yield woken
        finally:
            for topic in topics:
                self._readers[topic].discard(woken)
                if not self._readers[topic]:
                    del self._readers[topic]

    def publish(self, topics: Iterable[str], news: Mapping[str, Sequence[Any]] = {}) -> None:
        for topic in topics:
            for woken in self._readers.get(topic, ()):
                woken.tell(news.get(topic))

    def wake_all(self) -> None:
        """For when notifications may have been missed."""
        self.publish(self._readers)
