"""One record for each page and document of a project, with its versions, issues and plan.

The project's row is the lock of all of it. Take it before that of any scan, fix or upload.
"""
