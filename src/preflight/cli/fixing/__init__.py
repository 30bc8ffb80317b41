"""What `preflight fix` does around each file: paths, the questions workbook and the output."""
