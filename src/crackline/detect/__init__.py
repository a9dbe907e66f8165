"""From pixels to traced lines: enhancement, the network, ONMS and tracing."""
