"""Real servers on loopback, each with a folder of its own."""

import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager

from tests.conftest import ROOT, unavailable
from tests.harness.backends import free_port

PASSWORD = "seeds-grow-in-spring"


@contextmanager
def running(command, port, **options):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, start_new_session=True, **quiet, **options) as process:
        try:
            for _ in range(1200):
                assert process.poll() is None, command
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.05)
            else:
                raise TimeoutError(f"{command[0]} did not open its port.")
            yield process
        finally:
            os.killpg(process.pid, 9)


def require_rclone():
    own = str(ROOT / ".cache/rclone/bin")
    if own not in os.environ["PATH"]:
        os.environ["PATH"] += os.pathsep + own
    if not shutil.which("rclone"):
        unavailable("No rclone; run tools/install_test_servers.sh.")


@contextmanager
def remote_of(kind, folder):
    """Gives the remote that reaches the folder, as a function of the password."""
    require_rclone()
    port, home = free_port(), folder.parent / f"{folder.name}-server"
    login = [f"--auth-key=clerk,{PASSWORD}"] if kind == "s3" else ["--user=clerk", f"--pass={PASSWORD}"]
    # Tests change the folder behind the server's back.
    command = ["rclone", "serve", kind, str(folder.parent), f"--addr=127.0.0.1:{port}", "--dir-cache-time=30ms", *login]

    def remote(password=PASSWORD):
        hidden = subprocess.check_output(["rclone", "obscure", "--", password], text=True).strip()
        return {
            "sftp": f":sftp,host=127.0.0.1,port={port},user=clerk,pass={hidden},shell_type=none",
            "webdav": f":webdav,url='http://127.0.0.1:{port}',user=clerk,pass={hidden}",
            "s3": f":s3,provider=Rclone,endpoint='http://127.0.0.1:{port}',access_key_id=clerk,secret_access_key={password}",
        }[kind] + f":{folder.name}"

    with running([*command, f"--cache-dir={home}"], port):
        yield remote
