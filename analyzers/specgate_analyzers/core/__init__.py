"""What every stage shares: places, findings, rules, errors, test records and settings."""
