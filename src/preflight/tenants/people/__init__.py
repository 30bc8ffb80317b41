"""The people who use the console: their roles, invitations, passwords and sessions."""
