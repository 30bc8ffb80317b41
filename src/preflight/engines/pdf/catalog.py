"""Every rule of the PDF engine."""

from preflight.standards.rules import References, Repair, Rule

RULES = (
    Rule("pdf.tagged", "The document has tags", "blocker", "automated",
         References(wcag=("1.3.1",), pdfua1=("7.1",), pdfua2=("8.2.1",)), Repair("Export the document with tags.")),
    Rule("pdf.title", "The document has a title", "major", "automated",
         References(wcag=("2.4.2",), pdfua1=("7.1",), pdfua2=("8.11.1",)), Repair("Give the document a title.")),
    Rule("pdf.language", "The document states its language", "major", "automated",
         References(wcag=("3.1.1",), pdfua1=("7.2",), pdfua2=("8.4.4",)), Repair("Set the document's language.")),
    Rule("pdf.figure-alt", "Figures have alternative text", "critical", "automated",
         References(wcag=("1.1.1",), pdfua1=("7.3",), pdfua2=("8.2.5.28.2",), matterhorn=("13-004",)),
         Repair("Describe the figure.")),
    Rule("pdf.scanned-page", "Pages hold real text", "blocker", "automated",
         References(wcag=("1.1.1", "1.4.5")), Repair("Recognize the text, then tag it.")),
)  # fmt: skip
