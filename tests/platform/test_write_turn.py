import sqlite3
import threading
import time
from contextlib import closing

from preflight.platform.database import DATABASE_FILE
from preflight.platform.runtime import Runtime
from preflight.platform.settings import Settings

BATCHES = 30


def test_a_run_of_transactions_lets_the_queue_and_other_processes_write(tmp_path):
    begun, others_done, batches = threading.Event(), threading.Event(), []

    def write_batches(runtime):
        while len(batches) < BATCHES and not others_done.is_set():
            with runtime.write():
                begun.set()
                time.sleep(0.3)
                batches.append(None)

    with (
        closing(Runtime(Settings(data_dir=tmp_path))) as runtime,
        closing(sqlite3.connect(tmp_path / DATABASE_FILE, timeout=60, isolation_level=None)) as other,
    ):
        (bulk := threading.Thread(target=write_batches, args=[runtime])).start()
        for _ in range(3):
            begun.clear()
            begun.wait(1)
            other.execute("BEGIN IMMEDIATE")
            other.execute("COMMIT")
        others_done.set()
        bulk.join()
    assert 3 <= len(batches) < BATCHES
