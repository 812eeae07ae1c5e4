"""CSV files: the plain form, and the exports of other programs."""
