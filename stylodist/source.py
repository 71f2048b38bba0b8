"""What identifies this build of stylodist, for keys of anything cached."""

from functools import cache
from hashlib import sha256
from pathlib import Path


@cache
def fingerprint(*packages: str) -> str:
    """Hash the source of some subpackages or modules, so that no cache outlives a change."""
    root = Path(__file__).parent
    places = [root / package for package in packages]
    files = [f for p in places for f in [p, *p.rglob("*")] if f.suffix in (".py", ".cu")]
    # Neither the order nor the line endings may depend on the system.
    source = b"".join(file.read_bytes() for file in sorted(files, key=lambda file: file.parts))
    return sha256(source.replace(b"\r\n", b"\n")).hexdigest()
