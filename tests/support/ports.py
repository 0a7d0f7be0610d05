"""Loopback ports that no other process is given while their server is down."""

import atexit
import socket


def reserve_port():
    """A socket that refuses connections. Linux lets a server with SO_REUSEADDR share its port."""
    reservation = socket.socket()
    reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    reservation.bind(("127.0.0.1", 0))
    return reservation


def free_port():
    """The port stays reserved until this process ends."""
    reservation = reserve_port()
    atexit.register(reservation.close)
    return reservation.getsockname()[1]
