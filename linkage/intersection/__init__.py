"""The relay for private set intersection. It passes sealed messages between two custodians, and learns no result."""
