"""What identifies this build of stylodist, for keys of anything cached."""

from functools import cache
from hashlib import sha256
from pathlib import Path


@cache
def fingerprint(*packages: str) -> str:
    """Hash the source of some subpackages or modules, so that no cache outlives a change."""
    root = Path(__file__).parent
    places = [root / package for package in packages]
    files = sorted(f for p in places for f in [p, *p.rglob("*")] if f.suffix in (".py", ".cu"))
    return sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
