"""The window. It shows what core computes, and computes no statistics itself."""
