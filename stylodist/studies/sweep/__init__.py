"""The comparison of distance measures over MFW values and fragment lengths."""
