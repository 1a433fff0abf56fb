"""`council backtest`: scores a panel on past changes, or on questions with known answers."""
