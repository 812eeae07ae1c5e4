"""The first stage: whether a fix is valid and new, and when and where it was measured."""
