"""Live Papers: ICML 2025 papers as labs. Each subpackage is one paper; none needs Streamlit."""

from livepapers.errors import InputError

__all__ = ["InputError"]
