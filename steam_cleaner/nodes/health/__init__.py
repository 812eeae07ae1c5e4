"""What the diagnostics node records, and how it judges that."""
