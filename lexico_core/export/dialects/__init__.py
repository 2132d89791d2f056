"""How each language spells the few things that a tree needs."""
