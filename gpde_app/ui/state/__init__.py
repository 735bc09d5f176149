"""What the window knows and the threads that work for it. Nothing here draws."""
