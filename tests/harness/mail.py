"""A real SMTP server on loopback."""

import socket
from contextlib import contextmanager
from email import message_from_bytes, policy

from aiosmtpd.controller import Controller


@contextmanager
def mail_server(service):
    """Gives the list to which each message is added, with its recipients."""
    received = []

    class Handler:
        async def handle_DATA(self, _server, _session, envelope):
            received.append((envelope.rcpt_tos, message_from_bytes(envelope.content, policy=policy.default)))
            return "250 OK"

    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    server = Controller(Handler(), "127.0.0.1", port, server_hostname="localhost", ready_timeout=30)
    server.start()
    service.configure(smtp_url=f"smtp://127.0.0.1:{port}", mail_from="Preflight <preflight@example.org>")
    try:
        yield received
    finally:
        server.stop()
