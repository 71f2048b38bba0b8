"""One job at a time for a folder: a lock on this computer, and at a URL also a lease."""

import json
import platform
import sys
import time
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from threading import Event, Thread

from filelock import FileLock, Timeout

from stylodist.results import files

LOCK = "lock"
LEASE = "lease.json"
RENEWAL_SECONDS = 30
LEASE_SECONDS = 300  # Outlasts a few failed renewals, and clocks that differ a little.


class Lock:
    """The system frees it when its process dies, however that happens."""

    def __init__(self, home: Path) -> None:
        self.path = home / LOCK
        self._lock = FileLock(self.path, thread_local=False)
        self._file_number: int | None = None

    def acquire(self, wait_seconds: float = 0) -> bool:
        """Whether it was free."""
        deadline = time.monotonic() + wait_seconds + 1
        while True:
            try:
                self.path.parent.mkdir(parents=True, exist_ok=True)
                self._lock.acquire(timeout=wait_seconds)
            except Timeout:
                return False
            except FileNotFoundError:  # Its last owner has just removed its folder.
                if time.monotonic() > deadline:
                    raise
            else:
                self._file_number = self.path.stat().st_ino
                return True

    def is_held(self) -> bool:
        """Whether it is still ours. Its file may have been deleted with the folder."""
        try:
            return self._lock.is_locked and self.path.stat().st_ino == self._file_number
        except OSError:
            return False

    def release(self) -> None:
        # The file goes while it is held, or it might be the next owner's. Windows is the other way
        # round: it deletes no file that is open.
        if sys.platform == "win32":
            self._lock.release()
        if sys.platform == "win32" or self.is_held():
            with suppress(OSError):
                self.path.unlink()
        self._lock.release()


class Lease:
    """An object store has no locks, so the owner of a folder there keeps saying that it lives."""

    def __init__(self, stage: Path, lock: Lock) -> None:
        self.path = stage / LEASE
        # Whoever holds that lock knows that an earlier owner of this name is dead.
        self._owner = sha256(repr((platform.node(), str(lock.path))).encode()).hexdigest()
        self._released = Event()
        self._renewing = Thread(target=self._renew, daemon=True)

    def acquire(self) -> bool:
        """Whether it was free."""
        if self.holder() not in (None, self._owner):
            return False
        self._write()
        if not self.is_held():  # Two computers wrote at once, and the other was last.
            return False
        self._renewing.start()
        return True

    def is_held(self) -> bool:
        return self.holder() == self._owner

    def release(self) -> None:
        """Stop renewing it."""
        self._released.set()
        if self._renewing.is_alive():
            self._renewing.join()

    def holder(self) -> str | None:
        self.path.fs.invalidate_cache()  # type: ignore[attr-defined]
        with suppress(FileNotFoundError, ValueError, KeyError, TypeError):
            lease = json.loads(self.path.read_bytes())
            if time.time() < lease["renewed"] + LEASE_SECONDS:
                return lease["owner"]
        return None

    def _write(self) -> None:
        files.make_folder(self.path.parent)
        self.path.write_bytes(json.dumps({"owner": self._owner, "renewed": time.time()}).encode())

    def _renew(self) -> None:
        while not self._released.wait(RENEWAL_SECONDS):
            with suppress(OSError):
                if self.holder() in (None, self._owner):
                    self._write()
