"""What produces data/results.csv, and the speed benchmarks. Not installed with the package."""
