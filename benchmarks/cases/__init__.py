"""One module for each part of Pareido."""
