"""Images with boxes: a module for each label format, and what they share."""
