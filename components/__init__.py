"""The lab frame, controls and figures: results in, Dash and Plotly objects out."""
