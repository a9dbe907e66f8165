"""Read a user's labelled photos in any of the five layouts, and split them. No torch here."""
