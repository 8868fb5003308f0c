"""Serves the change-plan example from a thread, so that it cannot outlive the process."""

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

import uvicorn

_IN_WHEEL = Path(__file__).parents[1] / "examples" / "change_plans"


@dataclass(frozen=True, slots=True)
class Example:
    url: str
    token: str
    fleet: Path
    rights: tuple[str, ...]


@contextmanager
def serve_example(folder: Path) -> Iterator[Example]:
    package = "tarry.examples.change_plans" if _IN_WHEEL.is_dir() else "examples.change_plans"
    example = import_module(f"{package}.server")
    fleet = import_module(f"{package}.sample").sample_fleet(folder / "fleet")
    with _listen(folder / "port") as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        app = example.create_app(fleet, url)
        config = uvicorn.Config(
            app, log_config=None, access_log=False, ws="none", timeout_graceful_shutdown=2
        )
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=([listener],), name="change-plans", daemon=True)
        thread.start()
        try:
            yield Example(url, fleet.bearer_token(), fleet.root, example.RIGHTS)
        finally:
            server.should_exit = True
            thread.join(5)


def _listen(record: Path) -> socket.socket:
    """On the first run's port while that is free, which keeps waiting cards and old links valid."""
    try:
        return socket.create_server(("127.0.0.1", int(record.read_text())))
    except FileNotFoundError, ValueError:
        listener = socket.create_server(("127.0.0.1", 0))
        record.write_text(str(listener.getsockname()[1]))
        return listener
    except OSError:
        return socket.create_server(("127.0.0.1", 0))
