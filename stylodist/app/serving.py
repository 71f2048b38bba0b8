"""Starting the app: its folder, its secret address, and the browser."""

import secrets
import shutil
import socket
import time
import webbrowser
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from threading import Thread

import uvicorn

from stylodist.app.guard import Guard
from stylodist.app.routes import build_app
from stylodist.errors import StylodistError, reason
from stylodist.locations import is_url, locate
from stylodist.results.files import DRAFT

LOOPBACK = "127.0.0.1"
USUAL_FOLDER = "~/stylodist projects"  # Not in Documents, which is often copied to a cloud.
LAUNCHER = "Open stylodist.html"
ABANDONED_SECONDS = 3600  # A younger draft may belong to another copy of the app.
GRACE_SECONDS = 2  # For requests to end after Ctrl-C.
LARGEST_PORT = 65_535


def serve(folder: str | None = None, browser: bool = True, port: int = 0) -> None:
    """Run the app until it is interrupted. Port 0 is any that is free."""
    home = _projects_folder(folder or USUAL_FOLDER)
    if not 0 <= port <= LARGEST_PORT:
        raise StylodistError(f"--port: give a number up to {LARGEST_PORT}.")
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise StylodistError(f"cannot listen on port {port}: {reason(error)}.") from None
    port = listener.getsockname()[1]
    token = secrets.token_urlsafe(24)
    address = f"http://{LOOPBACK}:{port}/{token}/"
    config = uvicorn.Config(
        Guard(build_app(home, token), token, port),
        log_level="error",
        lifespan="off",
        ws="none",
        proxy_headers=False,
        timeout_graceful_shutdown=GRACE_SECONDS,
    )
    print(f"Your projects are kept in {home}")
    print("Leave this window open while you work, and press Ctrl-C here to stop. The address is:")
    print(address, flush=True)
    # While the user finds their files, so that the first check of them does not wait for it.
    Thread(target=import_module, args=["stylodist.studies.inspect.run"]).start()
    try:
        if browser:
            Thread(target=webbrowser.open, args=[_launcher(home, address)], daemon=True).start()
        with listener, suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])
    finally:
        if browser:
            (home / LAUNCHER).unlink(missing_ok=True)


def _projects_folder(given: str) -> Path:
    """The folder, made if need be, and cleared of what a killed app left half done."""
    if is_url(given):
        raise StylodistError("the app keeps its projects on this computer. Give a folder.")
    home = locate(given)
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise StylodistError(f"cannot keep projects in {home}: {reason(error)}.") from None
    for about in home.glob("*/project.toml"):
        for draft in about.parent.glob(f"{DRAFT}-*"):
            if time.time() - draft.lstat().st_mtime > ABANDONED_SECONDS:
                shutil.rmtree(draft, ignore_errors=True)
    return home


def _launcher(home: Path, address: str) -> str:
    """The URL of a private page that leads to the app. Others can read a browser's arguments."""
    path = home / LAUNCHER
    path.unlink(missing_ok=True)
    path.touch(mode=0o600, exist_ok=False)
    path.write_text(
        f'<!doctype html><meta http-equiv="refresh" content="0; url={address}">'
        f'<title>stylodist</title><a href="{address}">Open stylodist</a>',
        encoding="ascii",
    )
    return path.as_uri()
