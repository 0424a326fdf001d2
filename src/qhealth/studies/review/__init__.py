"""What a reviewer needs to know of a change, from what git holds alone."""
