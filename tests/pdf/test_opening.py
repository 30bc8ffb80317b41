import pytest

from preflight.engines.pdf.opening import count_pages
from preflight.platform.failures import ScanFailure


def test_junk_before_the_header_changes_nothing(examples):
    data = (examples / "faulty.pdf").read_bytes()
    assert count_pages(b"junk\n" * 500 + data) == count_pages(data)


def test_a_file_beyond_repair_is_malformed():
    with pytest.raises(ScanFailure) as refusal:
        count_pages(b"%PDF-1.7\nnothing more")
    assert refusal.value.code == "malformed_document"
