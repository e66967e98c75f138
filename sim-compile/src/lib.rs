//! Compiles Ascend C source into aicsim images.
