"""Tables beyond the bundled ones: the store of uploads, the course folder, and their endpoints."""
