"""A small checkpoint store. Test it with: prewind conform -- python3 store.py"""

from __future__ import annotations

import json
import shutil
import sys
from pathlib import Path

KEEP = 100


class Store:
    """Keeps copies of files in a folder. None stands for a file that was absent."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.copies = 0
        self.first: dict[Path, Path | None] = {}
        self.checkpoints: dict[int, dict[Path, Path | None]] = {}

    def track(self, path: Path) -> None:
        if path not in self.first:
            self.first[path] = self.save(path)

    def checkpoint(self, prompt: int) -> None:
        self.checkpoints[prompt] = {path: self.save(path) for path in self.first}
        if len(self.checkpoints) > KEEP:
            del self.checkpoints[min(self.checkpoints)]

    def restore(self, prompt: int) -> bool:
        if prompt not in self.checkpoints:
            return False
        for path, copy in {**self.first, **self.checkpoints[prompt]}.items():
            if copy is None:
                path.unlink(missing_ok=True)
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(copy, path)
        return True

    def save(self, path: Path) -> Path | None:
        if not path.exists():
            return None
        self.copies += 1
        return Path(shutil.copy(path, self.folder / str(self.copies)))


def main() -> None:
    for line in sys.stdin.buffer:
        request = json.loads(line)
        reply = {}
        if request["op"] == "start":
            store = Store(Path(request["data"]))
        elif request["op"] == "checkpoint":
            store.checkpoint(request["prompt"])
        elif request["op"] == "track":
            store.track(Path(request["path"]))
        elif request["op"] == "restore":
            reply["found"] = store.restore(request["prompt"])
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main()
