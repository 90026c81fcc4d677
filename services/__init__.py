"""What makes models servable: settings, cache, jobs, export."""
