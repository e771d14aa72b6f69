"""The least that a live page can do: one slider and one Plotly line."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st

st.set_page_config(layout="wide")
st.title("Floor")
frequency = st.sidebar.slider("Frequency", 1.0, 9.0, 2.0, 0.01, key="floor")
x = np.linspace(0, 3, 200)
st.plotly_chart(go.Figure(go.Scatter(x=x, y=np.sin(frequency * x))), key="line")
