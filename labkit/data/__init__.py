"""Tables: those that ship with labkit."""
