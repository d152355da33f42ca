"""What the compiled games share: kernels, their cache, random streams and strategies."""
