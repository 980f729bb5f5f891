"""Whole screens, and the groups of actions that they share."""
