"""Scoring, and what else training needs."""
