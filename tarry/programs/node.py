"""Node.js, for building the page. Run as a module, it prints the folder that holds `node` and `npm`.

The wheel's build loads this file before Tarry's dependencies are installed.
"""

import asyncio
import shutil
import subprocess
from pathlib import Path

MAJOR = 26
PACKAGE: str = f"nodejs >={MAJOR}"


def node_on_path() -> Path | None:
    """PATH's `node`, if npm is there too and it is new enough."""
    node = shutil.which("node")
    if not (node and shutil.which("npm")):
        return None
    printed = subprocess.run([node, "-p", "process.versions.node"], capture_output=True, text=True).stdout
    major = printed.partition(".")[0]
    return Path(node) if major.isdigit() and int(major) >= MAJOR else None


if __name__ == "__main__":
    from tarry.config import Settings
    from tarry.programs.engine import show_progress
    from tarry.programs.find import installed

    print((node_on_path() or asyncio.run(installed("node", Settings().cache_dir, show_progress))).parent)
