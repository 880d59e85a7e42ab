"""Forms and other things that can be clicked, and the requests that they make."""
