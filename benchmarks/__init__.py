"""Speed, measured as ratios from one run. See docs/speed.md."""
