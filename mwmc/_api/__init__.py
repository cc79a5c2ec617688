"""The public functions, a folder each: check the options, call the core, build the result."""
