"""The pages on the right of the window, one for each thing a user comes to do."""
