"""The protein lab: its sidebar, and one file a tab."""
