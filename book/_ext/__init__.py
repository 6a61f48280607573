"""What turns the notebooks into a site. `build` is the way in; docs/publishing.md is the guide."""
