"""From a file to a cohort: read, detect waves, reshape, encode."""
