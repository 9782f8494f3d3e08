"""Every encoding on one scale: quality against privacy against time and size, on the same files. No Django."""
