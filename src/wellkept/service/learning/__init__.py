"""Learning from sessions. The person's own agent proposes entries, and the person approves them."""
