"""What stays in view on every page: the picture, the menus and the output switches."""
