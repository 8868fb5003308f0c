"""Runs the benchmarks one after another, on both databases. Each prints lines of JSON.

Keep the machine otherwise idle.

python -m benchmarks                   # all but the soak: about an hour
python -m benchmarks start features    # some of them; each is also a module with options of its own
python -m benchmarks --tenfold         # the long ones at ten times their size: a few hours
"""

import argparse
import subprocess
import sys

ALL = ("start", "features", "upkeep", "lanes", "long_turn", "streams", "bulk", "page", "parked")
TENFOLD = {
    "features": ["--scale=10", "--only=workflow steps", "--through=HTTP|page"],
    "streams": ["--streams=2000", "--subscribers=20000"],
    "bulk": ["--conversations=1000000"],
    "parked": ["--approvals=100000"],
}

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
parser.add_argument("parts", nargs="*")
parser.add_argument("--tenfold", action="store_true", help=f"for {', '.join(TENFOLD)}")
parser.add_argument("--database", choices=["sqlite", "postgres"], help="only this one")
options = parser.parse_args()
if options.tenfold and (others := set(options.parts) - set(TENFOLD)):
    parser.error(f"--tenfold is not for {', '.join(others)}")

failed = False
for name in options.parts or (TENFOLD if options.tenfold else ALL):
    for database in [options.database] if options.database else ["sqlite", "postgres"]:
        command = [sys.executable, "-m", f"benchmarks.{name}", f"--database={database}"]
        failed |= bool(subprocess.run(command + (TENFOLD[name] if options.tenfold else [])).returncode)
sys.exit(failed)
