"""The lab's figures, a module for each view. Blue is the human, orange the AI, green the two."""
