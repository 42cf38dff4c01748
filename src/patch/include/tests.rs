//! Includes, on files in memory.
