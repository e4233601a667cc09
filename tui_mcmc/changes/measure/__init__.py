"""How large each change is, and how surely it is placed."""
