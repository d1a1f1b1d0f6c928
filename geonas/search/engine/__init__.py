"""What runs a search's parts: one generation step, which Python and compiled code both drive."""
