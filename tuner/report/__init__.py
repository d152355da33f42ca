"""Present results as tables, sentences, figures, exports and HTML pages.

`tables` and `summaries` build what every output shows, and `sections` adds the rest of a report.
`document` renders them as HTML, and the command line renders them as text.
"""
