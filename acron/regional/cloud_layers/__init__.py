"""The low, middle and high cloud layers over the site: the `[sky]` table and its model."""
