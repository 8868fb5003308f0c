import pytest

from tarry.config import Settings
from tarry.domain.conversations import NewConversation
from tarry.domain.turns import NewMessage
from tarry.store.accounts import founding, people
from tarry.store.chat import conversations, messages
from tarry.store.db.opening import open_database
from tests.support.server import SECRET_KEY


@pytest.fixture(params=["sqlite", "postgres"])
def settings(request, tmp_path):
    url = request.getfixturevalue("postgres_url") if request.param == "postgres" else None
    return Settings(data_dir=tmp_path, database_url=url, secret_key=SECRET_KEY)


@pytest.fixture
async def db(settings):
    opened = await open_database(settings)
    yield opened
    await opened.close()


@pytest.fixture
async def caller(db):
    operator, _ = await db.write(founding.prepare)
    return await db.read(people.acting, operator.id, None)


async def start_turn(db, caller):
    chat = await db.write(conversations.create, caller, NewConversation(title="t"))
    return chat, (await db.write(messages.send, caller, chat.id, NewMessage(text="hi"))).turn_id
