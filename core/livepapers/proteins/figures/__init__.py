"""The lab's figures, one file a view."""
