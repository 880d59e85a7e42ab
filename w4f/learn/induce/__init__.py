"""Wrapper induction: learns rules from example values or nodes."""
