"""Bytes and answers in; fixed bytes, changes and questions out. It runs in the sandbox."""
