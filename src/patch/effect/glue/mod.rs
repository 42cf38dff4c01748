//! Writes the edits that call an effect's slots from one program of a library.
