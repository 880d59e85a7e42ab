"""Rules for a page that comes without examples."""
