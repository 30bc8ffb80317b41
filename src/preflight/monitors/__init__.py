"""Sites and pages that are scanned on a schedule, and followed over time."""
