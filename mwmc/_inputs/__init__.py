"""Everything that a caller passes is checked here, once, and turned into what the core takes."""
