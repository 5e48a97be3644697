"""Text in, blocks out: one module for each kind of markup."""
