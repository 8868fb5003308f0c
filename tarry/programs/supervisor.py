"""Child processes that never outlive their parent, and a supervisor that keeps one running."""

import asyncio
import fcntl
import logging
import os
import socket
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO

from tarry.domain.errors import Unavailable

log = logging.getLogger(__name__)

LOOPBACK = "127.0.0.1"
START_SECONDS = 120
STOP_SECONDS = 1
MAX_LOG_BYTES = 10 * 1024 * 1024

# The shell leaves a watcher in the process group and then becomes the program. The watcher reads a
# pipe whose other end only the parent holds, and the kernel closes that however the parent ends.
_TETHER = """
exec 3<&0 </dev/null
(trap '' HUP INT TERM; read -r _ <&3; kill -s KILL 0) >/dev/null 2>&1 &
exec "$@" 3<&-
"""


class Child:
    """A process in a group of its own. The whole group is killed when it ends or its parent does."""

    def __init__(self, process: asyncio.subprocess.Process, tether: IO[bytes]) -> None:
        self.process = process
        self._tether = tether
        self._exit = asyncio.create_task(process.wait())
        self._exit.add_done_callback(lambda _: tether.close())

    @classmethod
    async def start(
        cls,
        command: Sequence[str | Path],
        environment: Mapping[str, str],
        output: IO[bytes] | int,
        holds: Sequence[int] = (),
    ) -> Child:
        theirs, ours = os.pipe()
        tether = os.fdopen(ours, "wb")
        try:
            process = await asyncio.create_subprocess_exec(
                *("/bin/sh", "-c", _TETHER, "tarry", *map(str, command)),
                stdin=theirs,
                stdout=output,
                stderr=asyncio.subprocess.STDOUT,
                env=dict(environment),
                pass_fds=holds,
                start_new_session=True,
            )
        except BaseException:
            tether.close()
            raise
        finally:
            os.close(theirs)
        return cls(process, tether)

    async def end(self, grace: float = STOP_SECONDS) -> None:
        try:
            with suppress(ProcessLookupError, TimeoutError):
                if self.process.returncode is None:
                    self.process.terminate()
                    await asyncio.wait_for(self.process.wait(), grace)
        finally:
            self._tether.close()
        await self.process.wait()


class Supervisor:
    """Runs a server on a loopback port, and starts it again whenever it dies."""

    def __init__(
        self,
        name: str,
        command: Sequence[str | Path],
        environment: Mapping[str, str],
        port: int,
        log_file: Path,
        holds: Sequence[int] = (),
    ) -> None:
        self._name, self._command, self._environment = name, command, environment
        self._port, self._log_file, self._holds = port, log_file, holds
        self._child: Child | None = None
        self._watcher: asyncio.Task[None] | None = None

    async def start(self) -> None:
        """Return as soon as the server accepts connections."""
        child = await self._spawn()
        try:
            await self._wait_until_listening(child)
        except BaseException:
            await child.end(grace=0)
            raise
        self._watcher = asyncio.create_task(self._keep_running(child))

    async def stop(self) -> None:
        if self._watcher:
            self._watcher.cancel()
            await asyncio.wait([self._watcher])
        if self._child:
            await self._child.end()

    async def _spawn(self) -> Child:
        with _open_log(self._log_file) as output:
            self._child = await Child.start(self._command, self._environment, output, self._holds)
        return self._child

    async def _wait_until_listening(self, child: Child) -> None:
        deadline = time.monotonic() + START_SECONDS
        while child.process.returncode is None and time.monotonic() < deadline:
            try:
                _, writer = await asyncio.open_connection(LOOPBACK, self._port)
            except OSError:
                await asyncio.sleep(0.01)
            else:
                writer.close()
                return
        raise Unavailable(f"{self._name} did not start. Its log is {self._log_file}.")

    async def _keep_running(self, child: Child) -> None:
        pause = 0.1
        while True:
            started = time.monotonic()
            status = await child.process.wait()
            pause = 0.1 if time.monotonic() - started > 30 else min(pause * 2, 10)
            log.warning(
                "%s ended with status %s and is restarting; see %s", self._name, status, self._log_file
            )
            await asyncio.sleep(pause)
            try:
                child = await self._spawn()
            except OSError:
                log.exception("%s could not be started", self._name)


def free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        sockets = [stack.enter_context(socket.create_server((LOOPBACK, 0))) for _ in range(count)]
        return [each.getsockname()[1] for each in sockets]


async def hold_lock(path: Path) -> IO[bytes]:
    """Wait for an exclusive lock. It lasts until the file is closed here and in each child that holds it.

    A child that inherits the lock keeps a successor away until it is really gone, which `filelock` cannot do.
    """
    file = _open_lock(path)
    try:
        while True:
            with suppress(BlockingIOError):
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                return file
            await asyncio.sleep(0.02)
    except BaseException:
        file.close()
        raise


def _open_lock(path: Path) -> IO[bytes]:
    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    with path.open("ab") as file:
        # The tether's shell reuses the low descriptors.
        return os.fdopen(fcntl.fcntl(file, fcntl.F_DUPFD_CLOEXEC, 20), "ab")


def _open_log(path: Path) -> IO[bytes]:
    if path.exists() and path.stat().st_size > MAX_LOG_BYTES:
        path.replace(path.with_suffix(".old.log"))
    return path.open("ab")
