"""What runs the features: the schema, the worker, and the tools of an operator."""
