"""Classic CLKs: Bloom filters that the site can compare freely, in their published variants."""
