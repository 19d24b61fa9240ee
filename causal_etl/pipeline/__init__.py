"""The stages: each reads from the store, computes, and writes to the store."""
