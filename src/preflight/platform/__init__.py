"""Settings, database, queue, storage, egress and sandbox. Knows nothing of accessibility."""
