"""The rules, by subject. Each is a pure function over the model, with its metadata beside it."""
