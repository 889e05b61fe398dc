"""Records the pages of deployed sites into a cache folder. A second run records only what is still missing."""

import argparse
import asyncio
from pathlib import Path

from training.sites.recorder import AT_ONCE, record_sites
from training.sites.sources import SOURCES, read_sites


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training.sites", description=__doc__)
    parser.add_argument("clones", type=Path, help="the folder that holds a bare clone of each site at OWNER+NAME/repo")
    parser.add_argument("cache", type=Path)
    parser.add_argument("--sources", type=Path, default=SOURCES, help="the list of sites")
    parser.add_argument("--at-once", type=int, default=AT_ONCE, help="how many pages are open at a time")
    arguments = parser.parse_args()
    asyncio.run(record_sites(read_sites(arguments.sources), arguments.clones, arguments.cache, arguments.at_once))


if __name__ == "__main__":
    main()
