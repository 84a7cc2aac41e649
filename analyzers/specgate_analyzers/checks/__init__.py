"""What a test checks, through its helpers and fixtures."""
