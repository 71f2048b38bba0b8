"""Which features and models tell authors apart, and why."""
