"""What a job sees of its rank: groups, host collectives and kernel launches."""
