"""What the table-top domain trains on, and the lessons that it draws."""
