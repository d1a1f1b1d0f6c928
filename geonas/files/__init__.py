"""Reading the text and the tables that people save, and writing files safely."""
