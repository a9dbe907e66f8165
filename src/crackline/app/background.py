"""Serve the app on loopback while the caller gets on with something else."""

import os
import sys
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import uvicorn
from fastapi import FastAPI

from crackline.app.serve import LOOPBACK, address_of, listen
from crackline.app.server import create_app
from crackline.app.workspace import Workspace


@dataclass(frozen=True)
class Served:
    url: str
    app: FastAPI

    def open_browser(self) -> None:
        """Unless there is no display: a text browser would take over the terminal."""
        displays = {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"} & set(os.environ)
        if displays or sys.platform in ("win32", "darwin"):
            threading.Thread(target=webbrowser.open, args=[self.url], daemon=True).start()


@contextmanager
def running(workspace: Workspace, port: int | None = None, page: str = "") -> Iterator[Served]:
    app = create_app(workspace)
    config = uvicorn.Config(
        app, log_level="warning", proxy_headers=False, timeout_graceful_shutdown=3
    )
    server = uvicorn.Server(config)
    with listen(LOOPBACK, port) as listener:
        url = address_of(LOOPBACK, listener.getsockname()[1], page)
        thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        thread.start()
        try:
            yield Served(url, app)
        finally:
            server.should_exit = True
            thread.join()
