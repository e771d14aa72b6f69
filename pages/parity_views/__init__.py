"""The tabs of the parity lab, and what they share."""
