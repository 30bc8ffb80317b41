"""What a sighted reader sees: lines, blocks, grids and pixels."""
