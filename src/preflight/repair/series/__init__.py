"""Documents of one design, and the places in them that are like one which a person has corrected. Pure."""
