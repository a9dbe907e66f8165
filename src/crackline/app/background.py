"""Serve the app on loopback while the caller gets on with something else."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from fastapi import FastAPI

from crackline.app.serve import LOOPBACK, address_of, listen, server_for
from crackline.app.server import create_app
from crackline.app.workspace import Workspace


@dataclass(frozen=True)
class Served:
    url: str
    app: FastAPI


@contextmanager
def running(workspace: Workspace, port: int | None = None, page: str = "") -> Iterator[Served]:
    app = create_app(workspace)
    server = server_for(app)
    with listen(LOOPBACK, port) as listener:
        url = address_of(LOOPBACK, listener.getsockname()[1], page)
        thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        thread.start()
        try:
            yield Served(url, app)
        finally:
            server.should_exit = True
            thread.join()
