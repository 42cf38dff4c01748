float blue() { return 0.0; }
