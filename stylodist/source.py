"""What identifies this build of stylodist, for keys of anything cached."""

from functools import cache
from hashlib import sha256
from pathlib import Path


@cache
def fingerprint(*packages: str) -> str:
    """Hash the source of some subpackages, so that no cache outlives a change to them."""
    root = Path(__file__).parent
    files = sorted(file for package in packages for file in (root / package).rglob("*.py"))
    return sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
