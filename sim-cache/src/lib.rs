//! Global memory, the caches above it and their hazards, for aicsim.
