"""What receivers, post-processors and cameras write."""
