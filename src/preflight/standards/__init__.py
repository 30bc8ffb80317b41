"""Rule metadata, requirements, profiles and legal indications."""
