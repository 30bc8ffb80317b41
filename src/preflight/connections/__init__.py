"""The places from which documents are read, and to which their fixed copies are published."""
