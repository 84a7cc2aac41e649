"""Keeps two workers from using one port, server or file outside their copies.

A process claims each such thing for its worker just before it uses it. If another worker has a
claim, the use is stopped and the pool is told, which then goes on with one worker. Any interpreter
may load this file: it needs only the standard library.
"""

from __future__ import annotations

import os
import sys
from contextlib import suppress
from os import listdir, mkdir
from typing import Any
from weakref import WeakSet
from zlib import crc32

FOLDER = "claims"  # beside the workers' folders, as long as there are several
OWN_DATABASES = "own-databases"  # in that folder: workers may connect to one server
CONFLICT = "conflict"  # in a worker's folder: what it was kept from using

# These open their connections in C, where no audit event shows them.
_NATIVE_CLIENTS = frozenset(
    {"psycopg", "psycopg2", "MySQLdb", "mariadb", "_mysql_connector", "pyodbc", "pymssql"}
    | {"oracledb", "cx_Oracle", "confluent_kafka", "grpc", "zmq", "pylibmc", "pycurl", "uvloop"}
)
_DEVICES = ("/dev/", "/proc/", "\\\\.\\")
_STREAM = 1  # socket.SOCK_STREAM


def watch(private: str) -> None:
    if os.path.isdir(os.path.join(os.path.dirname(private), FOLDER)):
        _Claims(private).start()


class _Claims:
    def __init__(self, private: str) -> None:
        self._private = private
        self._scratch, self._worker = os.path.split(private)
        self._folder = os.path.join(self._scratch, FOLDER)
        self._held: set[str] = set()
        self._on_free_ports: WeakSet[Any] = WeakSet()

    def start(self) -> None:
        handlers: dict[str, Any] = {
            "socket.bind": self._on_bind,
            "open": self._on_open,
            "sqlite3.connect": self._on_database,
            "os.mkdir": self._on_folder,
            "os.rename": lambda source, target, *_: self._claim_path(target),
            "os.remove": lambda path, *_: self._claim_path(path),
            "shutil.rmtree": lambda path, *_: self._claim_path(path),
        }
        if not os.path.exists(os.path.join(self._folder, OWN_DATABASES)):
            handlers.update({"socket.connect": self._on_connect, "import": self._on_import})

        def hook(event: str, details: tuple[Any, ...]) -> None:
            if event in handlers:
                # Bad arguments are for the call itself to refuse.
                with suppress(Exception):
                    handlers[event](*details)

        sys.addaudithook(hook)

    def _on_bind(self, socket: Any, address: Any) -> None:
        if isinstance(address, tuple) and address[1] == 0:
            self._on_free_ports.add(socket)
        else:
            self._claim_address(address)

    def _on_connect(self, socket: Any, address: Any) -> None:
        own_ports = (each.getsockname()[1] for each in self._on_free_ports if each.fileno() >= 0)
        if socket.type == _STREAM and not (isinstance(address, tuple) and address[1] in own_ports):
            self._claim_address(address)

    def _on_import(self, module: str, *_: object) -> None:
        if (package := module.partition(".")[0]) in _NATIVE_CLIENTS:
            self._claim(f"a server, through {package}")

    def _on_open(self, path: Any, mode: object, flags: int) -> None:
        if not flags & (os.O_WRONLY | os.O_RDWR) or isinstance(path, int):
            return
        # The worker's own logs are opened for each record, too often to resolve their paths.
        if os.path.dirname(path) != self._private:
            self._claim_path(path)

    def _on_database(self, name: Any) -> None:
        path, _, options = os.fsdecode(name).partition("?")
        if "mode=ro" not in options and "memory" not in options:
            self._claim_path(path[len("file:") :] if path.startswith("file:") else path)

    def _on_folder(self, path: Any, *_: object) -> None:
        # Libraries make sure of their cache folders. One that a worker has made may be a lock.
        if not os.path.isdir(path) or os.path.isdir(self._place(os.path.realpath(path))):
            self._claim_path(path)

    def _claim_address(self, address: Any) -> None:
        if isinstance(address, tuple):
            self._claim(f"port {address[1]}")
        elif os.fsdecode(address).startswith("\0"):
            self._claim(f"the socket {address!r}")
        else:
            self._claim_path(address)

    def _claim_path(self, path: Any) -> None:
        whole = os.path.realpath(os.fsdecode(path))  # a link may lead out of the copy
        is_device = os.fsdecode(path).startswith(_DEVICES) or os.fsdecode(path) == os.devnull
        if not (is_device or whole.startswith(self._scratch)) and "__pycache__" not in whole:
            self._claim(whole)

    def _claim(self, thing: str) -> None:
        if thing in self._held:
            return
        place = self._place(thing)
        for folder in (place, os.path.join(place, self._worker)):
            with suppress(FileExistsError):
                mkdir(folder)
        # Each says so before it looks, so two that come at once cannot both miss the other.
        if listdir(place) != [self._worker]:
            os.rmdir(os.path.join(place, self._worker))
            with open(os.path.join(self._private, CONFLICT), "wb") as conflict:
                conflict.write(os.fsencode(thing))
            raise SystemExit(f"another worker uses {thing}")
        self._held.add(thing)

    def _place(self, thing: str) -> str:
        return os.path.join(self._folder, f"{crc32(os.fsencode(thing)):08x}")
