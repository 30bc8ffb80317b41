"""The second run of an unchanged folder of 10,000 files, against that of 1,000. Other sizes may be given."""

import io
import sys
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

import pikepdf

from benchmarks.harness import Verdicts
from preflight.connections.local_files import LocalFiles
from tests.harness.service import running_service
from tests.publishing.town import NEVER, Town, give_location


def document(number):
    pdf, data = pikepdf.new(), io.BytesIO()
    pdf.add_blank_page()
    pdf.docinfo["/Title"] = f"Notice {number}"
    pdf.save(data)
    return data.getvalue()


def second_run(service, folder, count):
    """Its seconds, the files that it read, and those that it found unchanged."""
    for number in range(count):
        (file := folder / f"{number // 100}/{number}.pdf").parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(document(number))
    town = Town(service, service.tenant())
    give_location(service, town.tenant, folder)
    client = town.client
    monitor = client.connections.watch(client.connections.create("Files", "folder", location="files"), "Files", NEVER)
    for _ in range(2):
        with patch.object(LocalFiles, "read", autospec=True, side_effect=LocalFiles.read) as read:
            began, scan = time.monotonic(), client.monitors.run(monitor)
            while client.monitors.get(monitor).running_scan_id:
                time.sleep(0.2)
            seconds = time.monotonic() - began
    return seconds, read.call_count, client.get_scan(scan).site.counters.unchanged


def main(few=1000, many=10_000):
    verdict, seconds = Verdicts(), {}
    with (
        tempfile.TemporaryDirectory() as folder,
        running_service(data_dir=Path(folder, "data"), rate_limit=0) as service,
    ):
        for count in (few, many):
            seconds[count], read, unchanged = second_run(service, Path(folder, str(count)), count)
            verdict(
                (read, unchanged) == (0, count),
                f"Of {count:,} files, {unchanged:,} are unchanged, and {read} were read",
            )
    ratio = seconds[many] / seconds[few]
    verdict(ratio <= many / few, f"{many:,} take {seconds[many]:.1f} s, {ratio:.1f} times as long as {few:,}")
    return verdict.status


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
