"""Makes up documents whose structure is known, and has Chromium, LibreOffice and LaTeX print them."""
