"""Times each step of the loop beside its baseline. Run it with scripts/bench."""
