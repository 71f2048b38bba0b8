"""Result folders and job files: reserving, publishing, checking, and migrations."""
