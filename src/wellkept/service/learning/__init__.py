"""Learning from the work. The person's own agent does the thinking, and the person decides."""
