"""Studies: a design, the runs that it plans, and what they show."""
