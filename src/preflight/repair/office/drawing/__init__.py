"""Pictures of charts, shapes and slides, for the people who describe them.

A *proof* is a scratch copy of the file that holds what is to be drawn, page by page, and nothing that a sighted reader
does not see of it. LibreOffice prints it, and the pictures are cut from those pages.
"""
