"""What every layer uses: errors, array types, numbers as shown, series, jobs and workers."""
