"""Tables, figures, exports and pages."""
