"""PPiRL (Khan, Khan and Hoque, 2022): phonetic name codes and generalised values, each under the shared key."""
