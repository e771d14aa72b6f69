"""The lab's figures. Orange is the run or a yes, blue a no or held-out, purple the pinned run."""
