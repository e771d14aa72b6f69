"""The Streamlit app: the shell, the home page, one script per lab, and shared widgets."""
