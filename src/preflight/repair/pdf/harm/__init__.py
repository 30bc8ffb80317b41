"""The parts of the harm check. They read both files afresh, and use none of the fixes' code."""
