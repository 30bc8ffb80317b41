"""Changes what content streams say of their text and shapes, and leaves what they draw as it is."""

from preflight.repair.pdf.content.marks import Artifact, Content
from preflight.repair.pdf.content.rewriter import Rewriter

__all__ = ["Artifact", "Content", "Rewriter"]
