"""A real SMTP server on loopback."""

from contextlib import contextmanager
from email import message_from_bytes, policy

from aiosmtpd.controller import Controller

from tests.harness.backends import free_port


@contextmanager
def mail_server(service):
    """Gives the list to which each message is added, with its recipients."""
    received = []

    class Handler:
        async def handle_DATA(self, _server, _session, envelope):
            received.append((envelope.rcpt_tos, message_from_bytes(envelope.content, policy=policy.default)))
            return "250 OK"

    port = free_port()
    server = Controller(Handler(), "127.0.0.1", port, server_hostname="localhost", ready_timeout=30)
    server.start()
    service.configure(smtp_url=f"smtp://127.0.0.1:{port}", mail_from="Preflight <preflight@example.org>")
    try:
        yield received
    finally:
        server.stop()
