"""Networks, data, fitting, metrics and export. The only user of PyTorch."""
